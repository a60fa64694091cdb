package seal

import (
	"encoding/base64"
	"strings"
	"testing"
)

func TestOnlyTheSameSecretAndContextOpenIt(t *testing.T) {
	const message = "a window of the user's data"
	sealed, err := Seal([]byte("secret"), "here", []byte(message))
	raw, _ := base64.RawURLEncoding.DecodeString(sealed)
	if err != nil || strings.Contains(string(raw), "window") {
		t.Fatalf("got %q, %v", raw, err)
	}
	if got, err := Open([]byte("secret"), "here", sealed); string(got) != message {
		t.Errorf("got %q, %v", got, err)
	}
	wrong := [][3]string{{"secres", "here", sealed}, {"secret", "there", sealed}, {"secret", "here", sealed[:8]}, {"secret", "here", "!"}}
	for i := range raw {
		raw[i]++
		wrong = append(wrong, [3]string{"secret", "here", base64.RawURLEncoding.EncodeToString(raw)})
		raw[i]--
	}
	for _, c := range wrong {
		if got, err := Open([]byte(c[0]), c[1], c[2]); err == nil || got != nil {
			t.Errorf("%q opened as %q", c, got)
		}
	}
}

func TestTheNonceFollowsTheMessage(t *testing.T) {
	nonceOf := func(message string) string {
		sealed, _ := Seal([]byte("secret"), "here", []byte(message))
		return sealed[:base64.RawURLEncoding.EncodedLen(nonceSize)]
	}
	if a, again, b := nonceOf("a"), nonceOf("a"), nonceOf("b"); a != again || a == b {
		t.Errorf("got %s, %s and %s", a, again, b)
	}
}
