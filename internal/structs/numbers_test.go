package structs

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestFloatsAreExactlyThoseOfStrconv(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	some := func(choices string, n int) (text string) {
		for range n {
			text += string(choices[r.IntN(len(choices))])
		}
		return text
	}
	texts := []string{"9007199254740993", "9007199254740992.5", "4503599627370497.5", "18446744073709551616", "0.000000000000000000000000001", "-0.0", "."}
	for range 40_000 {
		halfway := 1<<53 + r.Uint64N(1<<53) | 1 // between two floats
		texts = append(texts,
			some("0123456789.-+e /:\xb0", r.IntN(10)), some("0123456789", r.IntN(5))+"."+some("0123456789", r.IntN(5)),
			some("0123456789", r.IntN(12))+"."+some("0", r.IntN(12))+some("0123456789", r.IntN(21)),
			strconv.FormatFloat(r.NormFloat64()*math.Pow10(r.IntN(30)-12), 'f', -1, 64),
			strconv.FormatUint(halfway, 10)+"."+some("0", r.IntN(2))+some("01", 1),
		)
	}
	for _, text := range texts {
		want, err := strconv.ParseFloat(text, 64)
		withRoom := []byte(text + "77777777")[:len(text)]
		for _, cell := range [][]byte{withRoom, withRoom[:len(text):len(text)]} {
			if got, ok := ParseFloat[float64](cell); ok != (err == nil) || ok && math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%q gives %v, %v; strconv gives %v, %v", text, got, ok, want, err)
			}
		}
	}
}
