package tabular_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/inputformat/inputformat/tabular"
)

func TestNumbersAndTimesPrintAsInTheStandardLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		x := float64(r.Int64N(int64(math.Pow10(r.IntN(18))))) / math.Pow10(r.IntN(7)) * float64(1-2*r.IntN(2))
		for _, x := range []float64{x, math.Nextafter(x, 1e300)} {
			if want, _ := json.Marshal(x); tabular.Text(x) != string(want) {
				t.Fatalf("%s is printed as %s", want, tabular.Text(x))
			}
		}
		zone := []*time.Location{time.UTC, time.FixedZone("", 0), time.FixedZone("", -5*3600-1800)}[r.IntN(3)]
		at := time.Unix(r.Int64N(1e12)-3e11, r.Int64N(1000)*int64(math.Pow10(r.IntN(7)))*r.Int64N(2)).In(zone)
		if want := at.Format(time.RFC3339Nano); tabular.Text(at) != want {
			t.Fatalf("%s is printed as %s", want, tabular.Text(at))
		}
	}
}
