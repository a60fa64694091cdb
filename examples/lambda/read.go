package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inputformat/inputformat/s3lambda"
	"github.com/inputformat/inputformat/text"
)

// maxOutput is how much one batch collects before it commits.
const maxOutput = 8 << 20

// read writes a batch's matching lines to an object, and returns its key.
//
// Where a batch ends depends on the clock, so a second attempt would end
// elsewhere. The first output therefore stands, with the number of records that
// it covers, and a later attempt only passes over as many. However often a
// split is sent, it then leads to the same rests and the same outputs.
func (j job) read(ctx context.Context, batch *s3lambda.Batch[text.View]) (key string, _ error) {
	var params struct{ Run, Contains string }
	if err := json.Unmarshal(batch.Payload, &params); err != nil {
		return "", err
	}
	key = "output/" + params.Run + "/" + batch.Split.ID()
	done, err := j.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &j.bucket, Key: &key})
	if err == nil {
		return key, passOver(batch, done.Metadata["records"])
	}
	if !errors.As(err, new(*types.NotFound)) {
		return "", err
	}

	var out []byte
	records, wanted := 0, []byte(params.Contains)
	for line, err := range batch.Records() {
		if err != nil {
			return "", err
		}
		if records++; bytes.Contains(line.Bytes, wanted) {
			out = append(append(out, line.Bytes...), '\n')
		}
		if len(out) >= maxOutput {
			break
		}
	}
	if records == 0 {
		return "", nil
	}
	_, err = j.client.PutObject(ctx, &s3.PutObjectInput{
		Bucket: &j.bucket, Key: &key, Body: bytes.NewReader(out),
		Metadata: map[string]string{"records": strconv.Itoa(records)}, IfNoneMatch: aws.String("*"),
	})
	return key, err
}

func passOver(batch *s3lambda.Batch[text.View], count string) error {
	left, err := strconv.Atoi(count)
	if err != nil {
		return err
	}
	for _, err := range batch.Records() {
		if left--; err != nil || left == 0 {
			return err
		}
	}
	return errors.New("time ran out before the records of an earlier attempt were passed")
}
