package where

import (
	"math"
	"testing"

	"github.com/inputformat/inputformat/orc/internal/meta"
)

func TestBoundsThatMayBeWrongAreNotUsed(t *testing.T) {
	f := &Filter{footer: &meta.Footer{Postscript: meta.Postscript{WriterVersion: 9}, IsJulian: true}}
	for name, c := range map[string]struct {
		kind         meta.Kind
		sound, doubt meta.Statistics
	}{
		"beside a NaN":           {meta.Double, meta.Statistics{Words: []int64{0, 1}}, meta.Statistics{Words: []int64{0, 1}, SumBits: math.Float64bits(math.NaN())}},
		"in the Julian calendar": {meta.Date, meta.Statistics{Words: []int64{0, 1}}, meta.Statistics{Words: []int64{-200_000, 1}}},
		"with a replaced byte":   {meta.String, meta.Statistics{Texts: []string{"a", "b"}}, meta.Statistics{Texts: []string{"a", "b\uFFFD"}}},
	} {
		if n := (&meta.Node{Kind: c.kind}); f.exactBounds(n, c.sound) == nil || f.exactBounds(n, c.doubt) != nil {
			t.Error(name)
		}
	}
}

func TestPositionsThatDoNotFitTheirStreamAreNotUsed(t *testing.T) {
	f := &Filter{footer: &meta.Footer{Postscript: meta.Postscript{Codec: meta.Zlib, ChunkSize: 100}}}
	fits := func(second ...int64) bool {
		index := []meta.RowGroup{{Positions: []int64{5, 0, 0}}, {Positions: second}}
		return f.takeStarts(index, meta.AsRuns, meta.Extent{Start: 1000, End: 1050}) != nil
	}
	if !fits(50, 100, 511) {
		t.Error("a sound position is not used")
	}
	for _, positions := range [][]int64{{50, 100}, {4, 0, 0}, {51, 0, 0}, {5, 101, 0}, {5, 0, 5000}} {
		if fits(positions...) {
			t.Errorf("%v is used", positions)
		}
	}
}
