package s3lambda

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-lambda-go/events"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/fault"
)

// An operation is a request of S3 Batch Operations, in either of its schemas.
type operation struct {
	InvocationSchemaVersion, InvocationID string
	Tasks                                 []task
}

type task struct {
	TaskID, S3Key, S3VersionID string
	S3BucketARN, S3Bucket      string // 1.0 has the first, and 2.0 the second
}

// lasting are the errors that another try would meet again.
var lasting = []error{
	inputformat.ErrNotFound, inputformat.ErrDenied, inputformat.ErrArchived, inputformat.ErrCorrupt,
	inputformat.ErrTooLarge, inputformat.ErrUnsupported, inputformat.ErrBadSplit, errUnknownEvent,
}

var errLeftOut = errors.New("left out")

func (inv *invocation[T, R]) operate(op *operation, payload []byte) events.S3BatchJobResponse {
	answer := events.S3BatchJobResponse{InvocationSchemaVersion: op.InvocationSchemaVersion, InvocationID: op.InvocationID, TreatMissingKeysAs: "PermanentFailure"}
	for _, t := range op.Tasks {
		result := events.S3BatchJobResult{TaskID: t.TaskID, ResultCode: "Succeeded"}
		if err := inv.finishTask(t, payload); errors.Is(err, errLeftOut) {
			result.ResultString = err.Error()
		} else if err != nil {
			inv.Input.Settings().Logger.ErrorContext(inv.ctx, "task failed", "id", t.TaskID, "error", err)
			result.ResultCode, result.ResultString = "TemporaryFailure", fmt.Sprintf("%.1000s", inputformat.Printable(err.Error()))
			if slices.ContainsFunc(lasting, func(kind error) bool { return errors.Is(err, kind) }) || errors.As(err, new(*NoProgressError)) {
				result.ResultCode = "PermanentFailure"
			}
		}
		answer.Results = append(answer.Results, result)
	}
	return answer
}

func (inv *invocation[T, R]) finishTask(t task, payload []byte) error {
	key, err := url.QueryUnescape(t.S3Key)
	if err != nil {
		return fmt.Errorf("%w: the manifest's key is not URL-encoded: %w", errUnknownEvent, err)
	}
	bucket := cmp.Or(t.S3Bucket, t.S3BucketARN[strings.LastIndexByte(t.S3BucketARN, ':')+1:])
	o, err := inv.stat(urlOf(bucket, key), t.S3VersionID)
	if at, _ := errors.AsType[*inputformat.Error](err); inv.Input.Skip.Missing && fault.IsMissing(err) {
		inv.report(at)
		return fmt.Errorf("%w: it is missing", errLeftOut)
	} else if err != nil {
		return err
	}
	split, err := inv.splitOf(o)
	if split.Empty() {
		return cmp.Or(err, fmt.Errorf("%w: it is empty, hidden or not wanted", errLeftOut))
	}
	return inv.finishSplit(split, payload, false)
}
