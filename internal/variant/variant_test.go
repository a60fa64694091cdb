package variant_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/variant"
	"github.com/inputformat/inputformat/tabular"
)

const (
	keys    = "\x01\x02\x00\x01\x02ab"
	seven   = "\x0c\x07"
	aIsOne  = "\x02\x01\x00\x00\x02\x0c\x01"
	missing = "(null)"
)

func binary(value string) *tabular.Vector {
	return &tabular.Vector{Type: tabular.Type{Kind: tabular.KindBytes}, Len: 1, Strings: []string{value}, Valid: []bool{value != missing}}
}

// structOf takes names and vectors in turn.
func structOf(fields ...any) *tabular.Vector {
	v := &tabular.Vector{Type: tabular.Type{Kind: tabular.KindStruct}, Len: 1}
	for i := 0; i < len(fields); i += 2 {
		child := fields[i+1].(*tabular.Vector)
		v.Type.Fields, v.Children = append(v.Type.Fields, tabular.Column{Name: fields[i].(string), Type: child.Type}), append(v.Children, child)
	}
	return v
}

func read(metadata, value string, typed ...any) (string, error) {
	stored := structOf(append([]any{"metadata", binary(metadata), "value", binary(value)}, typed...)...)
	r, err := variant.NewReader("v", stored.Type)
	if err != nil {
		return "", err
	}
	values, err := r.Read(stored)
	if err != nil {
		return "", err
	}
	return tabular.Text(values[0]), nil
}

// nested wraps a value so many times. wrap gets the value so far, and its size as an offset of two bytes.
func nested(levels int, wrap func(inner, size string) string) string {
	value := seven
	for range levels {
		value = wrap(value, string([]byte{byte(len(value)), byte(len(value) >> 8)}))
	}
	return value
}

func inArray(inner, size string) string { return "\x07\x01\x00\x00" + size + inner }

func TestAnInvalidVariantIsAnErrorThatSaysSo(t *testing.T) {
	twice := func(inner, size string) string { return "\x06\x02\x00\x01\x00\x00\x00\x00" + size + inner }
	for words, value := range map[string]string{
		"cut short":       "\x03\x05\x00",
		"key \"a\" twice": "\x02\x02\x00\x00\x00\x01\x02\x00\x00",
		"overlap":         nested(60, twice),
		"levels deep":     nested(1001, inArray),
		"the scale 200":   "\x20\xc8\x01\x00\x00\x00",
		"UTF-8":           "\x05\xff",
		"empty":           "",
		"out of range":    "\x02\x01\x09\x00\x01\x00",
	} {
		if _, err := read(keys, value); !errors.Is(err, inputformat.ErrCorrupt) || !strings.Contains(err.Error(), `"v" has an invalid variant`) || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %s", err, words)
		}
	}
	if got, err := read(keys, nested(1000, inArray)); err != nil || len(got) != 2001 {
		t.Errorf("got %.20s, %v", got, err)
	}
	if _, err := read("\x02\x00\x00", seven); err == nil || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("got %v", err)
	}
}

func TestAValueAndItsTypedValueMustAgree(t *testing.T) {
	number := &tabular.Vector{Type: tabular.Type{Kind: tabular.KindInt}, Len: 1, Words: []int64{5}}
	shredded := func(key string) *tabular.Vector { return structOf(key, structOf("typed_value", number)) }
	for _, c := range []struct {
		value string
		typed *tabular.Vector
		want  string
	}{
		{missing, number, "5"},
		{aIsOne, shredded("b"), `{"a":1,"b":5}`},
		{missing, structOf("a", structOf("value", binary(missing))), "{}"},
		{seven, number, "both a value and a typed_value"},
		{seven, shredded("b"), "is no object"},
		{aIsOne, shredded("a"), "is in its value too"},
		{missing, structOf("a", number), "stored in a way that is not valid"},
		{missing, &tabular.Vector{Type: tabular.Type{Kind: tabular.KindUint}}, "stored in a way that is not valid"},
	} {
		if got, err := read(keys, c.value, "typed_value", c.typed); got != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("got %s, %v, want %s", got, err, c.want)
		}
	}
}

func FuzzVariant(f *testing.F) {
	f.Add(keys, aIsOne)
	f.Add(keys, nested(3, inArray))
	f.Fuzz(func(t *testing.T, metadata, value string) {
		if _, err := read(metadata, value); err != nil && !errors.Is(err, inputformat.ErrCorrupt) {
			t.Error(err)
		}
	})
}
