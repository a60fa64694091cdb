package sink

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/privilege"
)

// rejectsDir holds the dead letters. Readers of the output pass over it, as its name starts with an underscore.
const rejectsDir = "_rejects/"

// A DeadLetter is a record that was rejected. Each is a line in a file _rejects/*.jsonl of the output, and is committed with the other files.
type DeadLetter struct {
	// Source is the URL of the object. Offset is the record's place in the stored bytes, as in an [inputformat.Error].
	Source string `json:"source"`
	Offset int64  `json:"offset"`
	// Ordinal is how many records come before this record at the same Offset; see
	// [inputformat.Position]. It is set only if the job's Func has rejected the record.
	Ordinal int64  `json:"ordinal,omitempty"`
	Reason  string `json:"reason"`
	// Record is the text that the format could not read, or else the record as JSON. Text that is not UTF-8 is in Bytes.
	Record string `json:"record,omitempty"`
	Bytes  []byte `json:"bytes,omitempty"`
}

// Reject makes each bad record a dead letter. Use it as a format's Reject:
//
//	jsonl.Structs[Event]{Reject: sink.Reject}
//
// Outside a job of this package, Reject fails the read, since nothing would store the record.
func Reject(_ []byte, why *inputformat.Error) error {
	return fmt.Errorf("%w: %w", privilege.ErrDeadLetter, why.Err)
}

// ErrBadRecord makes the input's record a dead letter, if a [Func] returns an error that wraps it.
// Records that the Func has already emitted for that input record stay in the output.
//
//	return fmt.Errorf("%w: the amount is negative", sink.ErrBadRecord)
var ErrBadRecord = errors.New("bad record")

func letterOf(at inputformat.Position, record []byte, why error) []byte {
	letter := DeadLetter{Source: at.URL(), Offset: at.Anchor, Ordinal: at.Ordinal, Reason: fault.WithoutAdvice(why), Bytes: record}
	if utf8.Valid(record) {
		letter.Record, letter.Bytes = string(record), nil
	}
	line, _ := json.Marshal(letter) // strings and numbers cannot fail
	return append(line, '\n')
}

func textOf(record any) []byte {
	text, err := json.Marshal(record)
	if err != nil { // as for a NaN
		return fmt.Appendf(nil, "%+v", record)
	}
	return text
}

// Add implements [privilege.DeadLetters]. The letter is unsettled until the reader has delivered a later record, or finished the range.
func (w *worker[T]) Add(record []byte, why error) error {
	at, _ := errors.AsType[*inputformat.Error](why)
	return w.unsettled.Append(letterOf(inputformat.Position{Object: inputformat.Object{URL: at.URL}, Anchor: at.Offset}, record, at.Err))
}

// Settle implements [privilege.DeadLetters].
func (w *worker[T]) Settle(isFinished bool) {
	defer w.unsettled.Free()
	if !isFinished || w.unsettled.Len() == 0 {
		return
	}
	for lines := bufio.NewReader(w.unsettled.Reader()); w.err == nil; {
		line, err := lines.ReadBytes('\n')
		if err == io.EOF {
			return
		}
		w.err = err
		w.keepLetter(line)
	}
}

func (w *worker[T]) keepLetter(line []byte) {
	w.totals.Rejected++
	rows := w.byKey[rejectsDir] // which is no record's key, as those start with 0 or 1
	if rows == nil && w.err == nil {
		rows, w.err = w.gather(rejectsDir, rejectsDir)
	}
	if w.err == nil {
		w.grow(rows, append(rows.bytes, line...))
	}
}
