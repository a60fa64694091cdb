package parquet_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/parquet"
)

const mib = 1 << 20

// readDamaged returns what is wrong with how some bytes are read, if anything.
func readDamaged(data []byte, condition string) error {
	in := sample.Input(parquet.Rows{}, "a", data)
	in.Memory, in.Workers = 16*mib, 1
	if condition != "" {
		in.Filters = []inputformat.Filter{inputformat.Where(condition)}
	}
	rows := 0
	for _, err := range in.Records(context.Background()) {
		isKnown := errors.Is(err, inputformat.ErrCorrupt) || errors.Is(err, inputformat.ErrUnsupported) || errors.Is(err, inputformat.ErrTooLarge)
		if err != nil && (strings.Contains(err.Error(), "panic") || !isKnown && !strings.Contains(err.Error(), "no object such a column")) {
			return err
		}
		if rows++; rows > 10_000 { // a few bytes can rightly hold billions
			break
		}
	}
	return nil
}

func writtenFiles(t testing.TB) (files [][]byte) {
	paths, _ := filepath.Glob("testdata/writers/*.parquet") // the pattern is valid
	for _, path := range paths {
		files = append(files, sample.File(t, "writers/"+filepath.Base(path)))
	}
	return files
}

func FuzzFiles(f *testing.F) {
	for _, data := range writtenFiles(f) {
		f.Add(data, "")
		f.Add(data, "id=7")
	}
	f.Fuzz(func(t *testing.T, data []byte, condition string) {
		if inputformat.Where(condition).Err() != nil || !utf8.ValidString(condition) || len(data) == 0 {
			condition = ""
		}
		if err := readDamaged(data, condition); err != nil {
			t.Fatal(err)
		}
	})
}

func TestAFlippedBitIsNoPanicAndAsksForLittleMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i, data := range writtenFiles(t) {
		for range 40 {
			bit := random.IntN(8 * len(data))
			data[bit/8] ^= 1 << (bit % 8)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			err := readDamaged(data, []string{"", "id=7"}[bit%2])
			runtime.ReadMemStats(&after)
			if took := after.TotalAlloc - before.TotalAlloc; err != nil || took > 48*mib {
				t.Fatalf("bit %d of file %d: %d MiB, %v", bit, i, took/mib, err)
			}
			data[bit/8] ^= 1 << (bit % 8)
		}
	}
}

func TestTheRowsBeforeADamagedPageAreDelivered(t *testing.T) {
	data := write(t, make([]struct{ A int64 }, 900), parquetgo.PageBufferSize(800))
	data[5000] ^= 1
	if rows, err := sample.Read(parquet.Rows{}, "a", data); len(rows) < 400 || !errors.Is(err, inputformat.ErrCorrupt) {
		t.Errorf("%d rows, %v", len(rows), err)
	}
}

func TestAPageThatClaimsGigabytesIsCorrupt(t *testing.T) {
	data := write(t, slices.Repeat([]struct{ A int64 }{{1}}, 1000), parquetgo.Compression(&parquetgo.Zstd))
	// The header starts with the page's type and its size. Give that three bytes more, at the cost of its body.
	size := data[len("PAR1")+3:]
	copy(size[3:len(size)/4], size)
	copy(size, "\xfe\xff\xff\xff\x0f")
	data = edited(t, data, func(f *format.FileMetaData) { lastColumn(f).TotalCompressedSize += 3 })
	if _, err := sample.Read(parquet.Rows{}, "a", data); !errors.Is(err, inputformat.ErrCorrupt) || !strings.Contains(err.Error(), "claims 2147483647 bytes") {
		t.Errorf("got %v", err)
	}
}

func TestWhatIsPastALimitIsRefusedWithAdviceThatWorks(t *testing.T) {
	type three struct{ A, B, C int64 }
	type list struct{ Items []int32 }
	for name, data := range map[string][]byte{
		"pages": write(t, make([]three, 600_000), parquetgo.PageBufferSize(8*mib), parquetgo.Compression(&parquetgo.Snappy)),
		"row":   write(t, []list{{}, {make([]int32, 200_000)}}),
		"value": write(t, []struct{ A string }{{strings.Repeat("x", 5*mib)}}, parquetgo.SkipPageBounds("A"), parquetgo.DataPageStatistics(false)),
	} {
		t.Run(name, func(t *testing.T) {
			sample.FollowMemory(t, 16*mib, func() *inputformat.Input[parquet.Row] { return sample.Input(parquet.Rows{}, "a", data) })
		})
	}
	type texts struct{ A []string }
	data := write(t, slices.Repeat([]struct{ A string }{{strings.Repeat("x", 4000)}}, 2000))
	for size, want := range map[int]error{0: inputformat.ErrTooLarge, 100: nil} {
		in := sample.Input(parquet.Batches[texts]{Size: size}, "a", data)
		in.Memory = 16 * mib
		if err := sample.Drain(in); !errors.Is(err, want) {
			t.Errorf("batches of %d: %v", size, err)
		}
	}
}

// wideFile has so many columns of random integers, in pages of some size.
func wideFile(t *testing.T, columns, rows int, tag string, options ...parquetgo.WriterOption) []byte {
	var fields []reflect.StructField
	for i := range columns {
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("C", i), Type: reflect.TypeFor[int64](), Tag: reflect.StructTag(`parquet:"` + tag + `"`)})
	}
	var file bytes.Buffer
	row, random := reflect.New(reflect.StructOf(fields)), rand.New(rand.NewPCG(1, 1))
	w := parquetgo.NewWriter(&file, append(options, parquetgo.SchemaOf(row.Interface()))...)
	for range rows {
		for _, field := range row.Elem().Fields() {
			field.SetInt(random.Int64())
		}
		if err := w.Write(row.Interface()); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestTheMemoryThatAnErrorNamesIsEnoughAndNotFarMore(t *testing.T) {
	for name, c := range map[string]struct {
		data []byte
		most int64
	}{
		"many columns":      {wideFile(t, 80, 50_000, "", parquetgo.PageBufferSize(256<<10)), 48 * mib},
		"many dictionaries": {wideFile(t, 80, 40_000, ",dict"), 64 * mib},
		"a long footer":     {wideFile(t, 100, 700, "", parquetgo.MaxRowsPerRowGroup(1)), 160 * mib},
	} {
		t.Run(name, func(t *testing.T) {
			got := sample.FollowMemory(t, 16*mib, func() *inputformat.Input[struct{}] {
				return sample.Input(inputformat.Map(parquet.Rows{}, func(*parquet.Row, *struct{}) error { return nil }), "a", c.data)
			})
			if got > c.most {
				t.Errorf("it names %d MiB", got/mib)
			}
		})
	}
}

func TestTheMemoryThatAnErrorNamesAllowsForALaterRowGroup(t *testing.T) {
	type three struct{ A, B, C int64 }
	var file bytes.Buffer
	w := parquetgo.NewGenericWriter[three](&file, parquetgo.PageBufferSize(64*mib), parquetgo.Compression(&parquetgo.Snappy))
	write := func(rows int, end func() error) {
		if _, err := w.Write(make([]three, rows)); errors.Join(err, end()) != nil {
			t.Fatal("cannot write")
		}
	}
	endPages := func() (err error) {
		for _, column := range w.ColumnWriters() {
			err = errors.Join(err, column.Flush())
		}
		return err
	}
	write(600_000, w.Flush)
	for range 20 { // so that the pages of this group are small on average
		write(1, endPages)
	}
	write(1_500_000, w.Close)
	sample.FollowMemory(t, 16*mib, func() *inputformat.Input[three] { return sample.Input(parquet.Structs[three]{}, "a", file.Bytes()) })
}

func TestAWideTableIsReadUnlessTheBudgetWasSet(t *testing.T) {
	data := sample.File(t, "wide.parquet")
	for memory, want := range map[int64]error{0: nil, inputformat.DefaultMemory: inputformat.ErrTooLarge} {
		in := sample.Input(parquet.Rows{}, "a", data)
		in.Memory = memory
		for _, err := range in.Records(t.Context()) {
			if !errors.Is(err, want) {
				t.Errorf("in %d MiB: %v", memory/mib, err)
			}
			break
		}
	}
}

func TestLongValuesAreNotHeldByTheThousand(t *testing.T) {
	type record struct {
		Shared []byte `parquet:",dict"`
		Prefix string `parquet:",delta"`
	}
	long := strings.Repeat("x", 100_000) // which a page holds only once, in either encoding
	data := write(t, slices.Repeat([]record{{[]byte(long), long}}, 600), parquetgo.PageBufferSize(1<<30))
	var before, during runtime.MemStats
	runtime.ReadMemStats(&before)
	for row, err := range sample.Input(parquet.Structs[record]{}, "a", data).Records(t.Context()) {
		runtime.ReadMemStats(&during)
		if took := during.TotalAlloc - before.TotalAlloc; err != nil || row.Prefix != long || took > 8*mib {
			t.Errorf("%d MiB before the first row, %v", took/mib, err)
		}
		break
	}
}

func TestEveryWorkerStarts(t *testing.T) {
	const workers = 8
	type record struct{ A, B, C, D int64 }
	data := write(t, make([]record, workers*250_000), parquetgo.MaxRowsPerRowGroup(25_000))
	synctest.Test(t, func(t *testing.T) { // in which a worker that waits for good is a deadlock
		in := sample.Input(parquet.Structs[record]{}, "a", data)
		in.Memory, in.Workers, in.SplitSize, in.StallTimeout = 64*mib, workers, int64(len(data)/workers+1), time.Hour
		var started, startedAtOnce atomic.Int64
		err := in.Scan(t.Context(), func(_ context.Context, r *inputformat.RecordReader[record]) error {
			time.Sleep(time.Second) // until all have a split, or the first would take memory to decode ahead on the idle cores
			if r.Next() {
				started.Add(1)
			}
			time.Sleep(time.Second) // until all others wait too
			startedAtOnce.CompareAndSwap(0, started.Load())
			return inputformat.ErrStop
		})
		if err != nil || startedAtOnce.Load() != workers {
			t.Errorf("%d started; %v", startedAtOnce.Load(), err)
		}
	})
}

func TestALongFooterIsFetchedOnceForAllRanges(t *testing.T) {
	data := write(t, make([]wide, 2000), parquetgo.MaxRowsPerRowGroup(10))
	footer := int64(binary.LittleEndian.Uint32(data[len(data)-8:]))
	for _, memory := range []int64{0, 8 * mib} { // in which it is too long to be loaded ahead
		in := sample.Input(parquet.Count{}, "a", data)
		in.Memory, in.SplitSize, in.Workers = memory, int64(len(data)/20), 4
		var rows atomic.Int64
		count := func(_ context.Context, r *inputformat.RecordReader[struct{}]) error {
			for r.Next() {
				rows.Add(1)
			}
			return nil
		}
		err := errors.Join(in.Scan(t.Context(), count), in.Scan(t.Context(), count))
		if fetched := in.Stats().Bytes; err != nil || rows.Load() != 4000 || footer < 256<<10 || fetched > footer+100<<10 {
			t.Errorf("%d rows, %v; %d bytes for a footer of %d", rows.Load(), err, fetched, footer)
		}
	}
}

func TestSpareCoresGiveTheSameRows(t *testing.T) {
	rows := indexedRows(100_000)
	data := write(t, rows, parquetgo.Compression(&parquetgo.Gzip), parquetgo.PageBufferSize(128<<10))
	in := sample.Input(parquet.Structs[indexed]{}, "a", data)
	in.Workers = 4
	if got, err := sample.All(in); err != nil || !slices.Equal(got, rows) {
		t.Errorf("%d rows, %v", len(got), err)
	}
	data[len(data)/2] ^= 1
	if err := sample.Drain(in); !errors.Is(err, inputformat.ErrCorrupt) || !strings.Contains(fmt.Sprint(err), "does not match its checksum") {
		t.Errorf("got %v", err)
	}
}
