package jsontext

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzAppendString(f *testing.F) {
	for _, s := range []string{"", `a"b\c`, "\x00\x1b\n\r\t\x7f\u009b", "Zürich \ufffd 🙂", "caf\xe9"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		quoted := AppendString(nil, s)
		var back string
		if err := json.Unmarshal(quoted, &back); err != nil || utf8.ValidString(s) && back != s || strings.ContainsFunc(string(quoted), unicode.IsControl) {
			t.Errorf("%q became %q: %v", s, quoted, err)
		}
	})
}
