package dates

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestTheUsualWayAgreesWithTheGrammar(t *testing.T) {
	r, taken := rand.New(rand.NewPCG(5, 6)), 0
	layouts := []string{time.DateTime, time.RFC3339Nano, "2006-01-02 15:04:05.000-07", "2006-01-02T15:04:05.000000-07:00", "2006-01-02T15:04:05.00000000077"}
	const tries = 100_000
	for range tries {
		text := []byte(time.Date(r.IntN(10_000), 1, r.IntN(366), 0, 0, r.IntN(86400), r.IntN(1e9), time.UTC).Format(layouts[r.IntN(len(layouts))]))
		isSpoiled := r.IntN(2) == 0
		if isSpoiled {
			text[r.IntN(len(text))] = "0123469:/ -.Z\xb1"[r.IntN(14)]
		}
		got, ok := ParseUsual(text)
		if want, isTime := Parse(string(text)); ok && (!isTime || got != want.Time) || !ok && !isSpoiled {
			t.Fatalf("%q gives %v, %v; the grammar gives %v, %v", text, got, ok, want.Time, isTime)
		}
		if ok && isSpoiled {
			taken++
		}
	}
	if taken == 0 {
		t.Error("no changed text was still a usual timestamp")
	}
}
