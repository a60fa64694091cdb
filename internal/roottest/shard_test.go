package roottest_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/text"
)

func shardOf(store memstore.Store, index, count int) *inputformat.Input[text.Line] {
	return &inputformat.Input[text.Line]{Store: store, Format: text.Lines{}, Paths: []string{"mem://lake/"}, SplitSize: 1000, Shard: inputformat.Shard{Index: index, Count: count}}
}

func TestALateObjectMovesNoOtherBetweenShards(t *testing.T) {
	for seed := range uint64(20) {
		random, store, early := rand.New(rand.NewPCG(seed, 0)), memstore.Store{}, 0
		arrive := func(label string) (lines int) {
			url, data := fmt.Sprintf("mem://lake/%x", random.Uint64()), []byte(nil)
			for lines = range 1 << random.IntN(10) {
				data = fmt.Appendln(data, label, url, lines)
			}
			if store[url] = data; random.IntN(4) == 0 { // which only its first bytes show
				store[url] = sample.Compress(codec.Gzip, data)
			}
			return lines + 1
		}
		for range 30 {
			early += arrive("early")
		}
		var seen []string
		for i, count := 0, 2+random.IntN(5); i < count; i++ {
			lines, err := sample.All(shardOf(store, i, count))
			if err != nil {
				t.Fatal(err)
			}
			for _, line := range lines {
				seen = append(seen, line.Text)
			}
			arrive("late")
		}
		distinct := slices.Compact(slices.Sorted(slices.Values(seen)))
		if got := strings.Count(strings.Join(seen, ""), "early"); got != early || len(distinct) != len(seen) {
			t.Errorf("seed %d: %d of %d early lines, and %d repeats", seed, got, early, len(seen)-len(distinct))
		}
	}
}

// States depend on which shard has a range.
func TestTheRangesOfAShardStayAsTheyAre(t *testing.T) {
	store, owners := memstore.Store{"mem://lake/large": bytes.Repeat([]byte("x\n"), 8000)}, make([]byte, 16)
	for i := range 4 {
		for split, err := range shardOf(store, i, 4).Splits(t.Context()) {
			if err != nil {
				t.Fatal(err)
			}
			owners[split.Ranges[0].Start/1000] = byte('0' + i)
		}
	}
	if string(owners) != "2301123012303012" {
		t.Errorf("the owners are %q", owners)
	}
	for _, wrong := range [][2]int{{4, 4}, {-1, 4}, {1, 0}, {0, -1}} {
		if _, err := sample.All(shardOf(store, wrong[0], wrong[1])); err == nil {
			t.Errorf("there is a shard %v", wrong)
		}
	}
}
