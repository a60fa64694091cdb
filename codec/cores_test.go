package codec

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
)

// inspected is a format that shows its decoded bytes to a function, and has no records.
type inspected struct {
	codec   *Codec
	inspect func(Reader)
}

func (inspected) Layout(inputformat.Object, []byte) inputformat.Layout { return inputformat.Layout{} }
func (inspected) Next(*int) (int64, error)                             { return 0, io.EOF }
func (inspected) Close() error                                         { return nil }

func (f inspected) Open(src *inputformat.Source) (inputformat.Decoder[int], error) {
	r, err := f.codec.Open(src, src.Reader())
	if err == nil {
		f.inspect(r)
		r.Close()
	}
	return f, err
}

func TestSpareCoresDecodeAhead(t *testing.T) {
	data := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for c, ahead := range map[*Codec]func(Reader) int{
		Bzip2: func(r Reader) int { return r.(blamed).Reader.(*blocks).restoring.Len() },
		Gzip:  func(r Reader) int { return len(r.(*stream).ahead) },
	} {
		var stored bytes.Buffer
		for part := range slices.Chunk(data, 100_000) {
			w, _ := c.NewWriter(&stored)
			_, _ = w.Write(part)
			w.Close()
		}
		for workers, want := range map[int]int{1: 0, 2: 3} {
			synctest.Test(t, func(t *testing.T) {
				got := -1
				in := &inputformat.Input[int]{Store: memstore.Store{"mem://b/a": stored.Bytes()}, Paths: []string{"mem://b/a"}}
				in.Workers = workers
				in.Format = inspected{c, func(r Reader) {
					for range 5 {
						_, _ = r.Next()
					}
					synctest.Wait()
					got = ahead(r)
				}}
				for _, err := range in.Records(t.Context()) {
					t.Error(err)
				}
				if got != want {
					t.Errorf("%s on %d cores is %d ahead", c, workers, got)
				}
			})
		}
	}
}
