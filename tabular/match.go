package tabular

import (
	"time"
	"unsafe"

	"github.com/inputformat/inputformat/internal/batch"
	"github.com/inputformat/inputformat/internal/expr"
)

// A matcher says for each row of a struct vector whether the row meets a predicate. It belongs to one goroutine.
type matcher func(matches []bool, rows *Vector)

func newMatcher(p *Predicate) matcher {
	if p.Comparison != nil {
		m := &columnMatcher{Comparison: p.Comparison}
		return func(matches []bool, rows *Vector) { m.matchRows(matches, path(p.Path).vectorIn(rows)) }
	}
	if len(p.Terms) == 0 {
		return func(matches []bool, _ *Vector) { setAll(matches, !p.IsAny) }
	}
	var terms []matcher
	for _, term := range p.Terms {
		terms = append(terms, newMatcher(term))
	}
	var buffer []bool
	return func(matches []bool, rows *Vector) {
		terms[0](matches, rows)
		for _, matchTerm := range terms[1:] {
			ofTerm := batch.Resize(&buffer, len(matches))
			matchTerm(ofTerm, rows)
			needed := 2 - batch.OneIf(p.IsAny) // of the two results, which spares a branch for each row
			for row, isMet := range ofTerm {
				matches[row] = batch.OneIf(matches[row])+batch.OneIf(isMet) >= needed
			}
		}
	}
}

func setAll(matches []bool, to bool) {
	for i := range matches {
		matches[i] = to
	}
}

// setNulls sets the result for the rows that are null.
func setNulls(matches []bool, v *Vector, to bool) {
	for row, isValid := range v.Valid {
		if !isValid {
			matches[row] = to
		}
	}
}

// A columnMatcher tests the vectors of one column.
type columnMatcher struct {
	*Comparison

	dictionary entriesID // of the last dictionary
	ofEntries  []bool    // which of those entries match

	wordTests map[time.Duration]*wordTest // by unit, which may differ from vector to vector
	decimals  *expr.Keys
	keys      []int64
}

func (m *columnMatcher) matchRows(matches []bool, v *Vector) {
	if !v.isDictionary() {
		m.matchEntries(matches, v)
	} else {
		if m.dictionary != v.entriesID() {
			m.dictionary = v.entriesID()
			m.matchEntries(batch.Resize(&m.ofEntries, v.entries()), v)
		}
		gather(matches, m.ofEntries, v.Index)
	}
	setNulls(matches, v, m.Null)
}

// matchEntries tests each entry. A struct, a list or a map has no entries, so there it tests each row.
func (m *columnMatcher) matchEntries(matches []bool, v *Vector) {
	isText := m.kind == KindString || m.kind == KindBytes
	switch {
	case v.isBoxed(), m.pattern != nil && !isText:
		box := v.boxer()
		for entry := range matches {
			matches[entry] = m.Meets(box(entry))
		}
	case m.pattern != nil:
		for entry, text := range v.Strings {
			matches[entry] = m.pattern.Match(text) != m.isNegated
		}
	case len(m.Values) == 0 && !m.kind.IsFloat(): // such as IS NULL
		setAll(matches, m.Greater)
	case isText, m.kind == KindUUID:
		m.keysOfValues.Mark(matches, v.Strings, m.Admits)
	case len(v.Strings) > 0:
		m.matchDecimals(matches, v)
	default:
		m.matchWords(matches, v)
	}
}

// matchDecimals is for decimals that are stored as bytes.
func (m *columnMatcher) matchDecimals(matches []bool, v *Vector) {
	if m.decimals == nil {
		var keys []string
		for _, value := range m.Values {
			floor, isExact := floorOf(value, &v.Type)
			key := appendDecimalKey(nil, twosComplement(floor))
			if !isExact { // so it sorts after the floor, and before the next number
				key = append(key, 0)
			}
			keys = append(keys, string(key))
		}
		m.decimals = expr.NewKeys(keys)
	}
	var key []byte
	for entry, stored := range v.Strings {
		key = appendDecimalKey(key[:0], stored)
		matches[entry] = m.Order(m.decimals.Compare(unsafe.String(&key[0], len(key))))
	}
}

func (m *columnMatcher) matchWords(matches []bool, v *Vector) {
	test := m.wordTests[v.Type.Unit]
	if test == nil {
		if m.wordTests == nil {
			m.wordTests = map[time.Duration]*wordTest{}
		}
		test = newWordTest(m.Comparison, &v.Type)
		m.wordTests[v.Type.Unit] = test
	}
	if !m.kind.IsFloat() && m.kind != KindUint { // so the words are their own keys
		test.match(matches, v.Words)
		return
	}
	keys := batch.Resize(&m.keys, len(v.Words))
	setKeys(keys, v.Words, m.kind)
	test.match(matches, keys)
	for entry := 0; entry < len(keys) && m.kind.IsFloat(); entry++ {
		if keys[entry] == keyOfNaN {
			matches[entry] = m.NaN
		}
	}
}
