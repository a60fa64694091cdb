package roottest_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/text"
)

func planOf(t *testing.T, in *input, sizes ...int) (plan []string) {
	store := memstore.Store{}
	for i, size := range sizes {
		store[fmt.Sprintf("mem://b/%c", 'a'+i)] = make([]byte, size)
	}
	in.Store, in.Format, in.Paths = store, text.Lines{}, []string{"mem://b/"}
	for _, split := range mustCollect(t, in.Splits(t.Context())) {
		var ranges []string
		for _, r := range split.Ranges {
			ranges = append(ranges, fmt.Sprintf("%s%d-%d", r.URL[len("mem://b/"):], r.Start, r.End))
		}
		plan = append(plan, strings.Join(ranges, "+"))
	}
	return plan
}

func TestPlan(t *testing.T) {
	equal(t, planOf(t, &input{SplitSize: 100}, 210, 211), []string{"a0-100", "a100-210", "b0-100", "b100-200", "b200-211"})
	equal(t, planOf(t, &input{MaxSplitSize: 100}, 200), []string{"a0-100", "a100-200"})
	equal(t, planOf(t, &input{SplitSize: 10, MinSplitSize: 150, MaxSplitSize: 100}, 200), []string{"a0-150", "a150-200"})
	equal(t, planOf(t, &input{}, 40<<20), []string{"a0-33554432", "a33554432-41943040"})
	equal(t, planOf(t, &input{SplitSize: 100}, 60, 0, 40, 1, 105, 2), []string{"a0-60+b0-0+c0-40", "d0-1", "e0-105", "f0-2"})
	equal(t, planOf(t, &input{Unpacked: true}, 1, 2), []string{"a0-1", "b0-2"})
}

func TestPackedSplitsStaySmallAsJSON(t *testing.T) {
	store := memstore.Store{}
	for i := range 500 {
		store[fmt.Sprintf("mem://b/%d%s", i, strings.Repeat("<\x01", 100))] = []byte("x")
	}
	in := &input{Store: store, Format: text.Lines{}, Paths: []string{"mem://b/"}}
	splits := mustCollect(t, in.Splits(t.Context()))
	for _, split := range splits {
		if encoded, err := json.Marshal(split); err != nil || len(encoded) >= 64<<10 {
			t.Fatalf("%d bytes, %v", len(encoded), err)
		}
	}
	if len(splits) < 5 || len(splits) > 12 {
		t.Errorf("%d splits", len(splits))
	}
}

// Users store splits, so this text must be read, and mean the same, for ever.
func TestSplitVersion1(t *testing.T) {
	const stored = `{"version":1,"ranges":[{"url":"mem://b/a","size":14,"etag":"fixed","start":3,"end":14,"skip":1,"settings":"2995f29e9496e15b"}]}` + "\n"
	splits := mustCollect(t, inputformat.ReadSplits(strings.NewReader(stored)))
	in := &input{Store: memstore.Store{"mem://b/a": []byte("one\ntwo\nthree\n")}, Format: text.Lines{}}
	got, err := readSplit(t, in, splits[0])
	if err != nil {
		t.Fatal(err)
	}
	equal(t, got, []string{"three"})

	var out bytes.Buffer
	if err := inputformat.WriteSplits(&out, inputformat.ReadSplits(strings.NewReader(stored))); err != nil || out.String() != stored {
		t.Errorf("rewritten as %s, %v", &out, err)
	}
	withMore := strings.Replace(stored, `"size"`, `"later":true,"size"`, 1)
	if again := mustCollect(t, inputformat.ReadSplits(strings.NewReader(withMore))); !reflect.DeepEqual(again, splits) {
		t.Errorf("an unknown field changed the split: %v", again)
	}
}

func TestBadSplits(t *testing.T) {
	one := func(fields string) string { return `{"version":1,"ranges":[{` + fields + `}]}` }
	for _, bad := range []string{
		`nonsense`, `null`, `[]`, `{}`, `{"version":1}`, `{"ranges":[]}`, `{"version":2,"ranges":"other"}`, `{"version":1,"ranges":[`,
		one(`"size":9,"start":0,"end":9`), one(`"url":"u","size":9,"start":0`), one(`"url":"u","size":9,"start":0,"end":10`),
		one(`"url":"u","size":9,"start":5,"end":4`), one(`"url":"u","size":9,"start":-1,"end":4`), one(`"url":"u","size":9,"start":0,"end":4,"skip":1`),
	} {
		if _, err := collect(inputformat.ReadSplits(strings.NewReader(bad))); !errors.Is(err, inputformat.ErrBadSplit) {
			t.Errorf("%s: got %v", bad, err)
		}
	}
}
