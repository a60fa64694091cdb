package csv

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// The short way needs 64 bytes of text, so a short row is cut by it only if more text follows.
func TestARowIsCutAlikeWithAndWithoutTheShortWay(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	parts := []string{",", ",", ",", "a", "bcd", `"`, `"x,y"`, `\`, `\N`, "\t", "\r", "é", "\x00", " "}
	for _, f := range []Rows{{}, {NoQuotes: true}, {Escape: '\\', Null: `\N`}, {EmptyIsNull: true}, Postgres(), Spark()} {
		slow, fast := f.tokenizer(','), f.tokenizer(',')
		for range 10_000 {
			chosen := make([]string, r.IntN(12))
			for i := range chosen {
				chosen[i] = parts[r.IntN(len(parts))]
			}
			row := strings.Join(chosen, "")
			want, err := slow.row([]byte(row+"\n."), false)
			if err != nil {
				continue
			}
			if got, err := fast.row([]byte(row+"\n"+strings.Repeat(".,", 64)), false); err != nil || got != want || !reflect.DeepEqual(append(fast.cells, nil), append(slow.cells, nil)) {
				t.Fatalf("%+v cuts %q into %q, and slowly into %q; %v", f, row, fast.cells, slow.cells, err)
			}
		}
	}
}
