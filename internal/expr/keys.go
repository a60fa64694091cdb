package expr

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"time"
)

// Admits says which values meet a comparison, by their order against the comparison's own value.
// For a list, a value that is not in the list counts as both less and greater.
type Admits struct{ Less, Equal, Greater, NaN, Null bool }

// Order reports whether a value that is less (-1), equal (0) or greater (+1) is admitted.
func (a Admits) Order(order int) bool {
	return order < 0 && a.Less || order == 0 && a.Equal || order > 0 && a.Greater
}

// IsFromStart holds for >= and <. For these two, a month means the same as its first day.
func (a Admits) IsFromStart() bool { return a.Less != a.Greater && a.Equal == a.Greater }

// AdmitsOf pushes a NOT into a comparison. Afterwards a null can count as false everywhere, and the result
// is still SQL's. It also returns the values, except HiveNull and, if hasNaN, NaN, which Admits has fields for.
func AdmitsOf(c Condition, isNegated, hasNaN bool) (a Admits, values []Value) {
	switch c.Operator {
	case Like:
		return Admits{Less: true, Equal: true, Greater: true}, nil // so only the pattern rules values out
	case IsNull:
		return Admits{Less: isNegated, Greater: isNegated, NaN: isNegated, Null: !isNegated}, nil
	}
	// != is the opposite of =, except that a null meets neither unless it is listed.
	flips := isNegated != (c.Operator == "!=")
	listsNull, listsNaN := false, false
	for _, value := range valuesOf(c) {
		switch {
		case isEquality(c.Operator) && value == Value{Text: HiveNull}:
			listsNull = true
		case isEquality(c.Operator) && hasNaN && !value.IsQuoted && strings.EqualFold(value.Text, "NaN"):
			listsNaN = true
		default:
			values = append(values, value)
		}
	}
	less, equal, greater := c.Operator[0] == '<', c.Operator != "<" && c.Operator != ">", c.Operator[0] == '>'
	return Admits{Less: less != flips, Equal: equal != flips, Greater: greater != flips, NaN: listsNaN != flips, Null: listsNull && !flips}, values
}

// Keys are the values of a comparison. A key is bytes that sort as the values do: the bytes of
// a text, or what [AppendNumber], [AppendFloat] and [AppendTime] return.
type Keys struct {
	sorted []string
	set    map[string]struct{} // unless there is one key
}

// NewKeys sorts some keys, and keeps the slice.
func NewKeys(keys []string) *Keys {
	slices.Sort(keys)
	k := &Keys{sorted: keys}
	if len(keys) != 1 {
		k.set = make(map[string]struct{}, len(keys))
		for _, key := range keys {
			k.set[key] = struct{}{}
		}
	}
	return k
}

// Compare returns the order of a key against the one key. For a list, it returns 0 if the key is listed, and otherwise 1.
func (k *Keys) Compare(key string) int {
	if k.set == nil {
		return strings.Compare(key, k.sorted[0])
	}
	if _, isListed := k.set[key]; isListed {
		return 0
	}
	return 1
}

// Mark says for each of many keys whether its order is admitted.
func (k *Keys) Mark(marks []bool, keys []string, a Admits) {
	if k.set == nil && a.Less == a.Greater { // = and != need no order, and most keys differ in their length or first bytes
		for i, key := range keys {
			marks[i] = (key == k.sorted[0]) == a.Equal
		}
		return
	}
	for i, key := range keys {
		marks[i] = a.Order(k.Compare(key))
	}
}

// A KeyRange is the least and the greatest key of some values. An end that is not known is nil.
type KeyRange struct {
	Min, Max *string
	// MayBeCut says that a key which starts with Max lies in the range too, since writers cut long texts short.
	MayBeCut bool
}

// reaches reports whether the range may hold a value > key or, with orEqual, a value >= key.
func (r KeyRange) reaches(key string, orEqual bool) bool {
	return r.Max == nil || key < *r.Max || orEqual && key == *r.Max || r.MayBeCut && strings.HasPrefix(key, *r.Max)
}

// isSound is false for ends that contradict each other.
func (r KeyRange) isSound() bool { return r.Min == nil || r.reaches(*r.Min, true) }

// MayMeet reports false if no value in a range has an order against the keys that is admitted.
func (k *Keys) MayMeet(a Admits, r KeyRange) bool {
	isOneValue := r.Min != nil && r.Max != nil && *r.Min == *r.Max && !r.MayBeCut
	switch {
	case isOneValue:
		return a.Order(k.Compare(*r.Min))
	case a.Less && a.Greater, !r.isSound():
		return true
	case len(k.sorted) == 0:
		return false
	}
	first := 0
	if r.Min != nil {
		first, _ = slices.BinarySearch(k.sorted, *r.Min)
	}
	holdsListed := first < len(k.sorted) && r.reaches(k.sorted[first], true)
	holdsLess := r.Min == nil || *r.Min < k.sorted[0]
	return a.Equal && holdsListed || a.Less && holdsLess || a.Greater && r.reaches(k.sorted[0], false)
}

// MayStartWith reports false if no text in a range starts with a prefix.
func (r KeyRange) MayStartWith(prefix string) bool {
	startsAfter := r.Min != nil && *r.Min > prefix && !strings.HasPrefix(*r.Min, prefix)
	return !r.isSound() || !startsAfter && r.reaches(prefix, true)
}

// AppendTime appends the key of an instant.
func AppendTime(key []byte, t time.Time) []byte {
	key = binary.BigEndian.AppendUint64(key, uint64(t.Unix())^1<<63)
	return binary.BigEndian.AppendUint32(key, uint32(t.Nanosecond()))
}

// AppendFloat appends the key of a float that is not NaN, among other floats. The two zeros are equal.
func AppendFloat(key []byte, x float64) []byte {
	magnitude := int64(math.Float64bits(math.Abs(x)))
	if x < 0 {
		magnitude = -magnitude
	}
	return binary.BigEndian.AppendUint64(key, uint64(magnitude)^1<<63)
}

// The first byte of a number's key.
const (
	minusInfinity = iota
	negative
	zero
	positive
	plusInfinity
)

// AppendNumber appends the key of a number such as 7, -0.50, 1e6 or inf, or reports false. The key is exact
// however many digits the number has. It is the sign, the place of the first digit that is not 0,
// and the digits from there on: 0.0250 has the place -1 and the digits 25.
func AppendNumber(key []byte, text string) (_ []byte, ok bool) {
	text, isNegative := cutSign(text)
	start := len(key)
	key = append(key, positive, 0, 0, 0, 0)
	first := len(key)
	place, hasPoint, hasDigit, end := 0, false, false, 0
	for ; end < len(text) && (isDigit(text[end]) || text[end] == '.' && !hasPoint); end++ {
		switch c := text[end]; {
		case c == '.':
			hasPoint = true
			continue
		case c != '0' || len(key) > first:
			key = append(key, c)
			if !hasPoint {
				place++
			}
		case hasPoint:
			place--
		}
		hasDigit = true
	}
	exponent, ok := parseExponent(text[end:])
	if !ok || !hasDigit {
		return appendInfinity(key[:start], text, isNegative)
	}
	if len(key) == first {
		return append(key[:start], zero), true
	}
	for key[len(key)-1] == '0' {
		key = key[:len(key)-1]
	}
	binary.BigEndian.PutUint32(key[start+1:], uint32(place+exponent)^1<<31)
	if isNegative { // so the order is reversed, and -0.25 must come before -0.2
		key = append(key, 0)
		for i := start + 1; i < len(key); i++ {
			key[i] = ^key[i]
		}
		key[start] = negative
	}
	return key, true
}

func cutSign(text string) (_ string, isNegative bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

// parseExponent takes at most three digits. With more, as in 12e45678, the text is likelier to be a hexadecimal code.
func parseExponent(text string) (exponent int, ok bool) {
	if text == "" {
		return 0, true
	}
	digits, isNegative := cutSign(text[1:])
	ok = text[0]|0x20 == 'e' && len(digits) >= 1 && len(digits) <= 3
	for i := 0; i < len(digits) && ok; i++ {
		exponent, ok = 10*exponent+int(digits[i]-'0'), isDigit(digits[i])
	}
	if isNegative {
		return -exponent, ok
	}
	return exponent, ok
}

func appendInfinity(key []byte, text string, isNegative bool) (_ []byte, ok bool) {
	switch {
	case !strings.EqualFold(text, "inf") && !strings.EqualFold(text, "infinity"):
		return key, false
	case isNegative:
		return append(key, minusInfinity), true
	}
	return append(key, plusInfinity), true
}

// IsNumber reports whether [AppendNumber] takes a text.
func IsNumber(text string) bool {
	var room [32]byte
	_, ok := AppendNumber(room[:0], text)
	return ok
}
