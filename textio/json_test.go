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

func TestAByteIsEscapedInAnyPlaceOfAString(t *testing.T) {
	for c := range 256 {
		alone := textio.AppendJSONString(nil, []byte{byte(c)})
		for length := 1; length < 72; length += 1 + length/12 {
			for place := range length {
				before, after := strings.Repeat("a", place), strings.Repeat("z", length-place-1)
				got := textio.AppendJSONString(make([]byte, 0, 100), before+string([]byte{byte(c)})+after)
				if want := `"` + before + string(alone[1:len(alone)-1]) + after + `"`; string(got) != want {
					t.Fatalf("got %q, want %q", got, want)
				}
			}
		}
	}
}

func TestCompactJSONIsThatOfTheStandardLibrary(t *testing.T) {
	for _, text := range []string{`1`, `{"a" : [1, 2 ],` + "\r\n\t" + `"b c":"d \" e \\" }`, `[ "ü ü ü ü ü ü ü ü ü", "a long string, with spaces \\\\\" \\" , "" ]`} {
		var want, written bytes.Buffer
		textio.WriteCompactJSON(&written, []byte(text))
		if err := json.Compact(&want, []byte(text)); err != nil || written.String() != want.String() || string(textio.AppendCompactJSON(nil, []byte(text))) != want.String() {
			t.Errorf("%s became %s; %v", text, &written, err)
		}
	}
}
