package jsonl_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
)

// framed returns the records of a text that comes a few bytes at a time.
func framed(format jsonl.Views, text string, chunkSize int64) (records []string, _ error) {
	in := sample.Input(format, "a.json", []byte(text))
	in.ChunkSize = chunkSize
	for record, err := range in.Records(context.Background()) {
		if err != nil {
			return records, err
		}
		records = append(records, string(record))
	}
	return records, nil
}

// values is how encoding/json cuts a text into values, and each of those into its records.
func values(text string, recordsOf func(json.RawMessage) ([]json.RawMessage, error)) (all []string, _ error) {
	for d := json.NewDecoder(strings.NewReader(text)); ; {
		var value json.RawMessage
		err := d.Decode(&value)
		if err == io.EOF {
			return all, nil
		}
		if err != nil {
			return all, err
		}
		records, err := recordsOf(value)
		if err != nil {
			return all, err
		}
		for _, record := range records {
			all = append(all, string(record))
		}
	}
}

var errShape = errors.New("another shape")

func elementsOf(array json.RawMessage) (elements []json.RawMessage, err error) {
	if len(array) == 0 || array[0] != '[' {
		return nil, errShape
	}
	err = json.Unmarshal(array, &elements)
	return elements, err
}

func dataOf(document json.RawMessage) ([]json.RawMessage, error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(document, &fields); err != nil || string(fields["data"]) == "null" {
		return nil, err
	}
	return elementsOf(fields["data"])
}

func TestStreamsAreCutAsByEncodingJSON(t *testing.T) {
	const items = `{"a":"}]\"{\\","b":[{"c":"|"},[]]}_ "\\\"" _-1.5e+3 _true_null_[ ]_{"é":"[\u0022"}_12`
	listed := strings.ReplaceAll(items, "_", ",")
	litter := []string{"", `"`, `\`, ",", ":", "{", "}", "[", "]", " ", "\n", "x", "null"}
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		format    jsonl.Views
		text      string
		recordsOf func(json.RawMessage) ([]json.RawMessage, error)
	}{
		{jsonl.Views{Shape: jsonl.Concatenated}, strings.ReplaceAll(items, "_", ""), func(v json.RawMessage) ([]json.RawMessage, error) { return []json.RawMessage{v}, nil }},
		{jsonl.Views{Shape: jsonl.Array}, "[" + listed + "]\n[ ] [1]", elementsOf},
		{jsonl.Views{Field: "data"}, `{"x":{"y":[0]}, "d\u0061ta" : [` + listed + `] , "z":1} {"data":null}{"data":[1]}`, dataOf},
	} {
		for round := range 1500 {
			text := c.text
			if round > 0 {
				at := random.IntN(len(text))
				text = text[:at] + litter[random.IntN(len(litter))] + text[min(len(text), at+[]int{0, 1, 2, 1000}[random.IntN(4)]):]
			}
			want, wantErr := values(text, c.recordsOf)
			got, err := framed(c.format, text, 1+random.Int64N(40))
			isSound := wantErr == nil && utf8.ValidString(text)
			if isSound && (err != nil || !slices.Equal(got, want)) || !isSound && !errors.Is(err, inputformat.ErrCorrupt) || round == 0 && len(got) < 8 {
				t.Fatalf("%s:\n got %q, %v\nwant %q, %v", text, got, err, want, wantErr)
			}
		}
	}
}

func TestAMissingQuoteIsNotTakenForALongValue(t *testing.T) {
	text := `[{"a":1},{"a":"open},` + strings.Repeat(`{"a":1},`, 1000) + "{}]"
	for _, maxLength := range []int64{0, 100} {
		got, err := framed(jsonl.Views{Shape: jsonl.Array, MaxLength: maxLength}, text, 0)
		if len(got) != 1 || !errors.Is(err, jsonl.ErrNotJSON) || !strings.Contains(err.Error(), "offset 9") || !strings.Contains(err.Error(), "invalid character 'a'") {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestBrokenSyntaxOutsideLinesIsNeverRejected(t *testing.T) {
	format := jsonl.Views{Shape: jsonl.Concatenated, Reject: func([]byte, *inputformat.Error) error { return nil }}
	if got, err := framed(format, `{}{"a":}{}`, 0); len(got) != 1 || !errors.Is(err, jsonl.ErrNotJSON) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestBrokenSyntaxInASkippedFieldIsAnError(t *testing.T) {
	for _, skipped := range []string{`01`, `1.`, `"\x"`, "\"\t\"", "\"\xff\"", `[1,]`, `{"a"}`, `nul`, `{"a":[tru]}`} {
		data := strings.Repeat(`{"id":1,"x":0}`+"\n", 3) + `{"id":1,"x":` + skipped + "}\n"
		if got, err := sample.Read(jsonl.Values[struct{ ID int }]{}, "a.jsonl", []byte(data)); len(got) != 3 || !errors.Is(err, jsonl.ErrNotJSON) {
			t.Errorf("%s: got %v, %v", skipped, got, err)
		}
	}
}

func TestFaultsInStreamsAreNamedAndPlaced(t *testing.T) {
	broken := sample.Compress(codec.Gzip, []byte(`{}{"a":1{}`+strings.Repeat("{}", 9000)))
	for _, c := range []struct {
		format     jsonl.Views
		text, says string
	}{
		{jsonl.Views{Shape: jsonl.Array}, `[1.]`, "invalid character ']'"},
		{jsonl.Views{Shape: jsonl.Array}, `[1,tr`, "truncated"},
		{jsonl.Views{Shape: jsonl.Array}, `[{"a":1},{x`, "invalid character 'x'"},
		{jsonl.Views{Field: "data"}, `{"m":{"x"]}`, "offset 5"},
		{jsonl.Views{Shape: jsonl.Concatenated}, string(broken[:len(broken)-4]), "invalid character '{'"},
	} {
		if _, err := framed(c.format, c.text, 0); !strings.Contains(fmt.Sprint(err), c.says) {
			t.Errorf("%.20q: got %v, want %s", c.text, err, c.says)
		}
	}
}
