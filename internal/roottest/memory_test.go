package roottest_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/text"
)

// endless is a store of many equal objects that takes no memory itself.
type endless struct {
	inputformat.Store
	objects int
	size    int64
}

func (s endless) List(_ context.Context, req inputformat.ListRequest) (page inputformat.Page, _ error) {
	url := func(i int) string { return fmt.Sprintf("mem://b/%09d", i) }
	if req.Prefix != "mem://b/" {
		return page, nil
	}
	next, _ := strconv.Atoi(req.Token)
	for step := s.objects; step > 0; step /= 2 {
		for next+step <= s.objects && url(next+step-1) <= req.After {
			next += step
		}
	}
	for ; next < s.objects && len(page.Objects) < 1000; next++ {
		page.Objects = append(page.Objects, inputformat.Object{URL: url(next), Size: s.size})
	}
	if next < s.objects {
		page.Token = strconv.Itoa(next)
	}
	return page, nil
}

var lines = bytes.Repeat(append(bytes.Repeat([]byte("x"), 1023), '\n'), 5<<10)

func (endless) Get(_ context.Context, _ inputformat.Object, start, end int64) (io.ReadCloser, error) {
	return io.NopCloser(bytes.NewReader(lines[start%1024:][:end-start])), nil
}

func TestMemoryDependsOnTheBudgetAlone(t *testing.T) {
	for _, store := range []endless{{objects: 1, size: 1 << 30}, {objects: 100_000, size: 1 << 10}} {
		in := &inputformat.Input[text.View]{Store: store, Format: text.Views{}, Paths: []string{"mem://b/"}}
		in.Memory = 16 << 20
		const listedAhead = 8 << 20 // at most, under this budget; how much of it is reached depends on scheduling
		records, want, before := int64(0), int64(store.objects)*store.size>>10, sample.LiveHeap()
		for _, err := range in.Records(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			if records++; records%(want/8) == 1 {
				if held := sample.LiveHeap() - before; held > in.Memory+listedAhead {
					t.Fatalf("%+v: %d bytes are held after %d records", store, held, records)
				}
			}
		}
		if records != want {
			t.Errorf("%+v: %d records", store, records)
		}
	}
}

func TestEndlessLineIsRefusedEarly(t *testing.T) {
	data := bytes.Repeat(sample.Compress(codec.Gzip, make([]byte, 1<<20)), 2048)
	in := sample.Input(text.Views{}, "endless.gz", data)
	in.Memory, in.ChunkSize = 64<<20, 4<<10
	if err := sample.Drain(in); !errors.Is(err, inputformat.ErrTooLarge) || in.Stats().Bytes > int64(len(data))/4 {
		t.Errorf("%v, after %d of %d bytes", err, in.Stats().Bytes, len(data))
	}
}

// However many workers there are, only so many large records fit the budget at once.
func TestEveryFormatClaimsItsLargeRecords(t *testing.T) {
	const size = 2 << 20
	long := strings.Repeat("x", size-100)
	var pairs bytes.Buffer
	w, err := seqfile.NewWriter(&pairs, seqfile.Long, seqfile.Text, seqfile.WriterOptions{})
	if err := errors.Join(err, w.Append(1, long), w.Close()); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		format inputformat.Format[bool]
		data   string
	}{
		"text":    {ignored(text.Views{}), long + "\n"},
		"csv":     {ignored(csv.Views{Separator: ','}), "a\n" + long + "\n"},
		"json":    {ignored(jsonl.Views{Shape: jsonl.Array}), `["` + long + `"]`},
		"seqfile": {ignored(seqfile.Views{}), pairs.String()},
	} {
		synctest.Test(t, func(t *testing.T) {
			objects := memstore.Store{}
			for i := range 16 {
				objects[fmt.Sprint("mem://b/", i)] = []byte(c.data)
			}
			in := &inputformat.Input[bool]{Store: objects, Format: c.format, Paths: []string{"mem://b/"}, Unpacked: true}
			in.Memory, in.Workers = 8*size, 16
			var holding gauge
			err := in.Scan(t.Context(), func(_ context.Context, r *inputformat.RecordReader[bool]) error {
				for r.Next() {
					leave := holding.enter()
					time.Sleep(time.Second)
					leave()
				}
				return nil
			})
			if most := holding.peak.Load(); err != nil || in.Stats().Records != 16 || most > 5 {
				t.Errorf("%s: %d records at once; %v", name, most, err)
			}
		})
	}
}

func ignored[T any](f inputformat.Format[T]) inputformat.Format[bool] {
	return inputformat.Map(f, func(*T, *bool) error { return nil })
}
