package sample

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
)

// LiveHeap returns the bytes that are in use, without garbage and pools.
func LiveHeap() int64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// CheckDamaged reads an input whose bytes may be anything. It fails on a panic, and on an error of no known kind.
func CheckDamaged[T any](t *testing.T, in *inputformat.Input[T]) {
	t.Helper()
	kinds := []error{inputformat.ErrCorrupt, inputformat.ErrUnsupported, inputformat.ErrTooLarge, inputformat.ErrNotFound, inputformat.ErrChanged}
	in.Memory, in.Workers = 16<<20, 1
	records := 0
	for _, err := range in.Records(t.Context()) {
		isKnown := slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
		if err != nil && (!isKnown || strings.Contains(err.Error(), "goroutine ")) {
			t.Fatal(err)
		}
		records++
		if records > 10_000 { // a few bytes can rightly hold billions
			break
		}
	}
}

// FuzzTable fuzzes the files of a table, one at a time. newInput is given the damaged store.
func FuzzTable[T any](f *testing.F, store memstore.Store, newInput func(memstore.Store) []*inputformat.Input[T]) {
	urls := slices.Sorted(maps.Keys(store))
	for i, url := range urls {
		f.Add(uint8(i), store[url])
	}
	f.Fuzz(func(t *testing.T, i uint8, data []byte) {
		damaged := maps.Clone(store)
		damaged[urls[int(i)%len(urls)]] = data
		for _, in := range newInput(damaged) {
			CheckDamaged(t, in)
		}
	})
}

// FollowMemory reads an input in a budget that is too small for it, and then in the one that the error names. It returns that.
func FollowMemory[T any](t *testing.T, memory int64, newInput func() *inputformat.Input[T]) int64 {
	t.Helper()
	in := newInput()
	in.Memory = memory
	err := Drain(in)
	remedies := inputformat.Remedies(err)
	if !errors.Is(err, inputformat.ErrTooLarge) || len(remedies) == 0 {
		t.Fatalf("in %d MiB: got %v", memory>>20, err)
	}
	in = newInput()
	in.Memory, _ = remedies[len(remedies)-1].Value.(int64)
	if again := Drain(in); again != nil || in.Memory <= memory || !strings.HasSuffix(err.Error(), fmt.Sprintf("set Memory to %d MiB", in.Memory>>20)) {
		t.Errorf("%v\nand then: %v", err, again)
	}
	return in.Memory
}
