package expr

import (
	"bytes"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/inputformat/inputformat/internal/seeded"
)

func TestTheKeysOfNumbersSortAsTheNumbersDo(t *testing.T) {
	numbers := rapid.StringMatching(`[-+]?([012]{1,3}\.?[012]{0,3}|\.[012]{1,3})([eE][-+]?[012])?`)
	seeded.Check(t, func(r *rapid.T) {
		texts := rapid.SliceOfN(numbers, 30, 30).Draw(r, "numbers")
		for _, a := range texts {
			for _, b := range texts {
				x, _ := new(big.Rat).SetString(a)
				y, _ := new(big.Rat).SetString(b)
				keyOfA, okA := AppendNumber(nil, a)
				keyOfB, okB := AppendNumber(nil, b)
				if !okA || !okB || bytes.Compare(keyOfA, keyOfB) != x.Cmp(y) {
					r.Fatalf("%s has the key %x, and %s has %x", a, keyOfA, b, keyOfB)
				}
			}
		}
	})
	for _, text := range []string{"", ".", "-", "1.2.3", "1e", "e1", "1e1000", "0x10", "1_0", "12,5", "nan"} {
		if IsNumber(text) {
			t.Errorf("%q is a number", text)
		}
	}
}

func TestNoRangeWithAMatchIsRuledOut(t *testing.T) {
	words := rapid.StringMatching(`[abc]{0,3}`)
	ruledOut := 0
	seeded.Check(t, func(r *rapid.T) {
		values := rapid.SliceOfN(words, 1, 3).Draw(r, "values")
		least, most := slices.Min(values), slices.Max(values)
		bounds := KeyRange{Min: &least, Max: &most, MayBeCut: rapid.Bool().Draw(r, "cut")}
		if bounds.MayBeCut {
			most = most[:min(len(most), 2)]
		}
		for _, operator := range []string{"=", "!=", "<", "<=", ">", ">="} {
			c := Condition{Operator: operator, Values: rapid.SliceOfN(words, 1, 3).Draw(r, "keys")}
			if !isEquality(operator) {
				c.Values = c.Values[:1]
			}
			admits, _ := AdmitsOf(c, rapid.Bool().Draw(r, "negated"), false)
			keys, marks := NewKeys(c.Values), make([]bool, len(values))
			keys.Mark(marks, values, admits)
			if keys.MayMeet(admits, bounds) {
				continue
			}
			ruledOut++
			if slices.Contains(marks, true) {
				r.Fatalf("%v is ruled out for %q", c, values)
			}
		}
		prefix := words.Draw(r, "prefix")
		if !bounds.MayStartWith(prefix) && slices.ContainsFunc(values, func(v string) bool { return strings.HasPrefix(v, prefix) }) {
			r.Fatalf("the prefix %q is ruled out for %q", prefix, values)
		}
	})
	if cut := (KeyRange{Min: new("aa"), Max: new("ab"), MayBeCut: true}); !NewKeys([]string{"abc"}).MayMeet(Admits{Equal: true}, cut) {
		t.Error("a key that starts with a cut maximum is ruled out")
	}
	if ruledOut == 0 {
		t.Error("nothing was ruled out")
	}
}

func TestLikeMatchesAsARegularExpressionWould(t *testing.T) {
	seeded.Check(t, func(r *rapid.T) {
		like := rapid.StringMatching(`[aü%_.]{0,5}`).Draw(r, "pattern")
		reference := regexp.MustCompile("(?s)^" + strings.NewReplacer("%", ".*", "_", ".", ".", `\.`).Replace(like) + "$")
		pattern := NewPattern(like)
		for _, text := range rapid.SliceOfN(rapid.StringMatching(`[aü.\n]{0,4}`), 30, 30).Draw(r, "texts") {
			if pattern.Match(text) != reference.MatchString(text) {
				r.Fatalf("%q on %q", like, text)
			}
		}
	})
}

func TestBytesSurviveAsAValue(t *testing.T) {
	for _, text := range []string{"", "Zürich", "\xff\\", `\x41`, "\\\xff"} {
		if escaped := EscapeBytes([]byte(text)); UnescapeBytes(escaped) != text || CheckText(Condition{Values: []string{escaped}}) != nil {
			t.Errorf("%q became %q", text, escaped)
		}
	}
}
