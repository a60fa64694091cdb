package textio_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/inputformat/inputformat/textio"
)

func FuzzWriteJSONString(f *testing.F) {
	for _, s := range []string{"", `a"b\c`, "\x00\x1b\n\r\t\x7f\u009b", "Zürich \ufffd 🙂", "caf\xe9", strings.Repeat("🙂\x01", 5000)} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		var quoted bytes.Buffer
		textio.WriteJSONString(&quoted, s)
		var back string
		err := json.Unmarshal(quoted.Bytes(), &back)
		if err != nil || utf8.ValidString(s) && back != s || strings.ContainsFunc(quoted.String(), unicode.IsControl) {
			t.Errorf("%q became %q: %v", s, &quoted, err)
		}
	})
}
