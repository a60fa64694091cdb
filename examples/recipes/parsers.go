package recipes

import (
	"encoding/xml"
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parser"
)

// XMLElements is the format whose records are the elements of some name, at any depth.
func XMLElements[T any](name string) inputformat.Format[T] {
	return parser.New("xml "+name, func(_ inputformat.Object, r io.Reader) iter.Seq2[T, error] {
		return func(yield func(T, error) bool) {
			d := newXMLDecoder(r)
			for {
				var record T
				token, err := d.Token()
				if start, ok := token.(xml.StartElement); ok && start.Name.Local == name {
					err = d.DecodeElement(&record, &start)
				} else if err == nil {
					continue
				}
				if err == io.EOF || !yield(record, err) {
					return
				}
			}
		}
	})
}

// newXMLDecoder also reads UTF-16, and the encoding that a document declares.
func newXMLDecoder(r io.Reader) *xml.Decoder {
	d := xml.NewDecoder(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	d.CharsetReader = func(name string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(name), "utf-16") { // which is decoded by now
			return r, nil
		}
		encoding, err := htmlindex.Get(name)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(r), nil
	}
	return d
}

// A File is a record of [WholeFiles].
type File struct {
	URL   string
	Bytes []byte
}

// WholeFiles is the format with one record for each object that is not empty.
func WholeFiles(limit int64) inputformat.Format[File] {
	return parser.New("whole files", func(o inputformat.Object, r io.Reader) iter.Seq2[File, error] {
		return func(yield func(File, error) bool) {
			data, err := io.ReadAll(io.LimitReader(r, limit+1))
			if int64(len(data)) > limit {
				err = fmt.Errorf("%w: the file has more than %d bytes", inputformat.ErrTooLarge, limit)
			}
			yield(File{o.URL, data}, err)
		}
	})
}
