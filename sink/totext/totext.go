// Package totext writes lines of text, for package sink. Package text reads them.
package totext

import (
	"bytes"
	"errors"

	"github.com/inputformat/inputformat/sink"
)

// Format writes each record as a line that ends in a line feed. A record that holds a CR or an LF
// is an error.
type Format[T ~string | ~[]byte] struct{}

// Encoding implements [sink.Format].
func (Format[T]) Encoding([]string, sink.Compression) (sink.Encoding[T], error) {
	return sink.Encoding[T]{Extension: ".txt", Append: func(rows []byte, line *T) ([]byte, error) {
		start := len(rows)
		rows = append(rows, *line...)
		if added := rows[start:]; bytes.IndexByte(added, '\n') >= 0 || bytes.IndexByte(added, '\r') >= 0 {
			return rows, errors.New("the text has a line break, so it would be read back as several records; write it as JSON Lines or CSV")
		}
		return append(rows, '\n'), nil
	}}, nil
}
