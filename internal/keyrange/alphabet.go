package keyrange

import (
	"math/big"
	"slices"
	"unicode/utf8"
)

const (
	// pagesPerCut trades parallelism against the half page that a cut wastes.
	pagesPerCut = 3
	// precision is how many digits are kept after the first one that differs.
	precision = 4
)

// alphabet is the sorted characters at which neighbouring keys have been seen to
// differ. Taking those as digits, and all other characters as punctuation,
// turns a key into a number that can be extrapolated.
type alphabet []rune

func (a *alphabet) learn(sorted []string) {
	for i := 1; i < len(sorted); i++ {
		x, y := sorted[i-1], sorted[i]
		at := 0
		for at < len(x) && at < len(y) && x[at] == y[at] {
			at++
		}
		if at == len(x) || at == len(y) {
			continue
		}
		for at > 0 && !utf8.RuneStart(x[at]) {
			at--
		}
		for _, name := range []string{x, y} {
			r, _ := utf8.DecodeRuneInString(name[at:])
			a.add(r)
		}
	}
}

func (a *alphabet) add(r rune) {
	at, known := slices.BinarySearch(*a, r)
	if known {
		return
	}
	*a = slices.Insert(*a, at, r)
	if '0' <= r && r <= '9' {
		for _, digit := range "0123456789" {
			a.add(digit)
		}
	}
}

// extrapolate guesses up to n ascending names, pagesPerCut pages apart, beyond a
// page that was asked for after the name from.
func (a alphabet) extrapolate(from string, page []string, n int) []string {
	first, last := []rune(page[0]), []rune(page[len(page)-1])
	var places []int // where last has digits
	for i, r := range last {
		if _, isDigit := slices.BinarySearch(a, r); isDigit {
			places = append(places, i)
			if len(places) > precision && !hasPrefix(first, last[:places[len(places)-1-precision]+1]) {
				break
			}
		}
	}
	if len(places) == 0 {
		return nil
	}
	at := a.number(last, places)
	stride := new(big.Int).Sub(at, a.number(first, places))
	// The gap before the page hints at gaps to come, but one jump is no trend.
	if withGap := new(big.Int).Sub(at, a.number([]rune(from), places)); from != "" && withGap.Cmp(stride) > 0 {
		stride.Lsh(stride, 2)
		if withGap.Cmp(stride) < 0 {
			stride = withGap
		}
	}
	stride.Mul(stride, big.NewInt(pagesPerCut))

	var guesses []string
	for len(guesses) < n && stride.Sign() > 0 {
		guess, fits := a.name(at.Add(at, stride), last, places)
		if !fits {
			break
		}
		guesses = append(guesses, guess)
	}
	return guesses
}

func hasPrefix(name, prefix []rune) bool {
	return len(name) >= len(prefix) && slices.Equal(name[:len(prefix)], prefix)
}

func (a alphabet) number(name []rune, places []int) *big.Int {
	n, base := new(big.Int), big.NewInt(int64(len(a)))
	for _, place := range places {
		digit := 0
		if place < len(name) {
			digit, _ = slices.BinarySearch(a, name[place])
		}
		n.Add(n.Mul(n, base), big.NewInt(int64(min(digit, len(a)-1))))
	}
	return n
}

// name writes n into the places of a copy of model.
func (a alphabet) name(n *big.Int, model []rune, places []int) (name string, fits bool) {
	runes := slices.Clone(model[:places[len(places)-1]+1])
	left, digit, base := new(big.Int).Set(n), new(big.Int), big.NewInt(int64(len(a)))
	for _, place := range slices.Backward(places) {
		left.DivMod(left, base, digit)
		runes[place] = a[digit.Int64()]
	}
	return string(runes), left.Sign() == 0
}
