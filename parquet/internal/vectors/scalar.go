package vectors

import (
	"math"

	"github.com/parquet-go/parquet-go/format"

	"github.com/inputformat/inputformat/internal/batch"
	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// A scalar gives the vector of a leaf its entries.
type scalar struct {
	leaf *meta.Leaf
	// convert, unless it is nil, turns values into the entries that package tabular expects.
	convert  func(v *tabular.Vector) error
	calendar sparktime.Calendar
	isLegacy bool // the leaf has times in Spark's legacy calendar
	isNarrow bool // the leaf has decimals as bytes, which all fit a word

	// The last dictionary of such decimals, and its words.
	narrowedFrom *string
	narrowed     []int64

	// The memory of the steps that a vector may go through.
	expanded  column.Stored
	converted []int64
	aligned   tabular.Vector
}

func newScalar(l *meta.Leaf, calendar sparktime.Calendar) *scalar {
	s := &scalar{leaf: l, calendar: calendar, isLegacy: IsLegacy(l, calendar)}
	s.isNarrow = l.Kind == meta.Decimal && l.Physical == format.FixedLenByteArray && l.Width > 0 && l.Width <= 8
	switch {
	case l.Kind == meta.Int96:
		s.convert = s.convertInt96
	case s.isLegacy:
		s.convert = s.convertLegacy
	case l.Kind == meta.Float16:
		s.convert = s.convertFloat16
	case l.Kind == meta.Uint && l.Width == 4:
		s.convert = s.convertUint32
	}
	return s
}

// set gives a vector whose nulls are known the values of a leaf.
func (s *scalar) set(v *tabular.Vector, stored *column.Stored) error {
	v.Words, v.Strings, v.Values, v.Index = stored.Words, stored.Strings, nil, stored.Index
	v.Longest = stored.Longest
	if s.isNarrow {
		s.narrow(v)
	}
	if s.convert != nil {
		s.expand(v)
		if err := s.convert(v); err != nil {
			return err
		}
	}
	if len(v.Valid) > 0 {
		s.align(v)
	}
	return nil
}

// expand puts values in the place of a dictionary.
func (s *scalar) expand(v *tabular.Vector) {
	if e := &s.expanded; len(v.Index) > 0 {
		e.Words, e.Strings = column.AppendIndexed(e.Words[:0], v.Words, v.Index), column.AppendIndexed(e.Strings[:0], v.Strings, v.Index)
		v.Words, v.Strings, v.Index = e.Words, e.Strings, nil
	}
}

// align gives the null rows entries too.
func (s *scalar) align(v *tabular.Vector) {
	switch a := &s.aligned; {
	case len(v.Index) > 0:
		v.Index = batch.Spread(&a.Index, v.Index, v.Valid)
	case len(v.Values) > 0:
		v.Values = batch.Spread(&a.Values, v.Values, v.Valid)
	case s.leaf.HasBytes() && s.convert == nil && !s.isNarrow:
		v.Strings = batch.Spread(&a.Strings, v.Strings, v.Valid)
	default:
		v.Words = batch.Spread(&a.Words, v.Words, v.Valid)
	}
}

// Values returns some values of a field that is a leaf, as a row would hold them.
func Values(field *meta.Node, calendar sparktime.Calendar, stored column.Stored) ([]any, error) {
	v := tabular.Vector{Type: field.Type, Len: stored.Values()}
	if err := newScalar(field.Leaf, calendar).set(&v, &stored); err != nil {
		return nil, err
	}
	return v.AppendValues(nil), nil
}

// narrow turns decimals into words, which are faster to test, convert and print. It converts a dictionary once.
func (s *scalar) narrow(v *tabular.Vector) {
	switch {
	case len(v.Index) == 0:
		v.Words = signedWords(batch.Resize(&s.converted, len(v.Strings)), v.Strings)
	case s.narrowedFrom != &v.Strings[0]:
		s.narrowedFrom, s.narrowed = &v.Strings[0], signedWords(make([]int64, len(v.Strings)), v.Strings)
		fallthrough
	default:
		v.Words = s.narrowed
	}
	v.Strings = nil
}

// signedWords reads numbers of 1 to 8 bytes, highest byte first and in two's complement.
func signedWords(to []int64, from []string) []int64 {
	for i, stored := range from {
		word := int64(int8(stored[0]))
		for _, b := range []byte(stored[1:]) {
			word = word<<8 | int64(b)
		}
		to[i] = word
	}
	return to
}

// convertUint32 undoes the decoder's extension by the sign.
func (s *scalar) convertUint32(v *tabular.Vector) error {
	words := batch.Resize(&s.converted, len(v.Words))
	for i, word := range v.Words {
		words[i] = int64(uint32(word))
	}
	v.Words = words
	return nil
}

func (s *scalar) convertFloat16(v *tabular.Vector) error {
	words := batch.Resize(&s.converted, len(v.Strings))
	for i, stored := range v.Strings {
		words[i] = int64(math.Float32bits(float16(stored)))
	}
	v.Words, v.Strings = words, nil
	return nil
}

// float16 returns the number that two bytes hold.
func float16(s string) float32 {
	exponent, fraction := int(s[1]>>2&31), float64(int(s[1]&3)<<8|int(s[0]))
	f := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		f = math.Inf(1)
	case exponent == 31:
		f = math.NaN()
	}
	return float32(math.Copysign(f, float64(int8(s[1]))))
}
