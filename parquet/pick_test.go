package parquet_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/parquet"
)

type basket struct {
	Lot   int64
	Text  string   `parquet:",plain"`
	Kind  *string  `parquet:",optional,dict"`
	Words []string `parquet:",list"`
}

func baskets(n int) []basket {
	r, all := rand.New(rand.NewPCG(1, 2)), make([]basket, n)
	for i := range all {
		all[i] = basket{Lot: r.Int64N(1000), Text: strings.Repeat(fmt.Sprint(i), 20), Words: []string{}}
		if i%128 == 127 { // the last row of a page, whose list is known to be whole only once the next page is loaded
			all[i].Lot = 0
		}
		if r.IntN(3) > 0 {
			all[i].Kind = new(fmt.Sprint(r.IntN(9)))
		}
		for range r.IntN(4) * r.IntN(4) {
			all[i].Words = append(all[i].Words, fmt.Sprint(r.Uint64()))
		}
	}
	return all
}

func basketsBelow(t *testing.T, data []byte, lot int64, workers int) []basket {
	in := sample.Input(parquet.Structs[basket]{}, "a", data)
	in.Workers, in.Filters = workers, []inputformat.Filter{inputformat.Where(fmt.Sprint("Lot < ", lot))}
	got, err := sample.All(in)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// Around 3 rows in 100, windows that are picked from and windows that are read whole take turns.
func TestPickedRowsOutliveTheirPages(t *testing.T) {
	all := baskets(30_000)
	data := write(t, all, parquetgo.PageBufferSize(1000), parquetgo.DefaultEncodingFor(parquetgo.ByteArray, &parquetgo.Plain))
	for _, lot := range []int64{1, 10, 31} {
		want := slices.DeleteFunc(slices.Clone(all), func(b basket) bool { return b.Lot >= lot })
		for _, workers := range []int{1, 2} {
			if got := basketsBelow(t, data, lot, workers); !reflect.DeepEqual(got, want) {
				t.Errorf("below %d, with %d workers: %d rows that differ from the %d wanted", lot, workers, len(got), len(want))
			}
		}
	}
}

func TestTheStringsOfRowsThatFailAreNotCopied(t *testing.T) {
	data := write(t, baskets(100_000), parquetgo.PageBufferSize(30_000), parquetgo.Compression(&parquetgo.Zstd))
	allocated := func(lot int64) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		in := sample.Input(parquet.Structs[struct{ Text string }]{}, "a", data)
		in.Workers, in.Filters = 1, []inputformat.Filter{inputformat.Where(fmt.Sprint("Lot < ", lot))}
		if err := sample.Drain(in); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if all, few := allocated(1000), allocated(10); few > all/3 {
		t.Errorf("one row in 100 takes %d bytes, and all rows take %d", few, all)
	}
}
