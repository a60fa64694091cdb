package tabular

import (
	"time"
	"unsafe"

	"github.com/inputformat/inputformat/internal/expr"
)

// A marker says for each row of a struct vector whether the row meets a predicate. It belongs to one goroutine.
type marker func(marks []bool, rows *Vector)

func newMarker(p *Predicate) marker {
	if p.Comparison != nil {
		m := &columnMarker{Comparison: p.Comparison}
		return func(marks []bool, rows *Vector) { m.markRows(marks, path(p.Path).vectorIn(rows)) }
	}
	if len(p.Terms) == 0 {
		return func(marks []bool, _ *Vector) { setAll(marks, !p.IsAny) }
	}
	var terms []marker
	for _, term := range p.Terms {
		terms = append(terms, newMarker(term))
	}
	var buffer []bool
	return func(marks []bool, rows *Vector) {
		terms[0](marks, rows)
		for _, markTerm := range terms[1:] {
			ofTerm := resize(&buffer, len(marks))
			markTerm(ofTerm, rows)
			needed := 2 - oneIf(p.IsAny) // of the two marks, which spares a branch for each row
			for row, isMet := range ofTerm {
				marks[row] = oneIf(marks[row])+oneIf(isMet) >= needed
			}
		}
	}
}

func setAll(marks []bool, to bool) {
	for i := range marks {
		marks[i] = to
	}
}

// markNulls gives the rows that are null one mark.
func markNulls(marks []bool, v *Vector, to bool) {
	for row, isValid := range v.Valid {
		if !isValid {
			marks[row] = to
		}
	}
}

// A columnMarker tests the vectors of one column.
type columnMarker struct {
	*Comparison

	dictionary any    // the address of the last dictionary's entries
	ofEntries  []bool // the marks of those entries

	wordTests map[time.Duration]*wordTest // by unit, which may differ from vector to vector
	decimals  *expr.Keys
	keys      []int64
}

func (m *columnMarker) markRows(marks []bool, v *Vector) {
	if !v.isDictionary() {
		m.markEntries(marks, v)
	} else {
		dictionary := [...]any{unsafe.SliceData(v.Words), unsafe.SliceData(v.Strings), unsafe.SliceData(v.Values), v.entries()}
		if m.dictionary != dictionary {
			m.dictionary = dictionary
			m.markEntries(resize(&m.ofEntries, v.entries()), v)
		}
		gather(marks, m.ofEntries, v.Index)
	}
	markNulls(marks, v, m.Null)
}

// markEntries has a mark for each entry. A struct, a list or a map has no entries, and then it has a mark for each row.
func (m *columnMarker) markEntries(marks []bool, v *Vector) {
	isText := m.kind == KindString || m.kind == KindBytes
	switch {
	case v.isBoxed(), m.pattern != nil && !isText:
		box := v.boxer()
		for entry := range marks {
			marks[entry] = m.Meets(box(entry))
		}
	case m.pattern != nil:
		for entry, text := range v.Strings {
			marks[entry] = m.pattern.Match(text) != m.isNegated
		}
	case len(m.Values) == 0 && !m.kind.IsFloat(): // such as IS NULL
		setAll(marks, m.Greater)
	case isText, m.kind == KindUUID:
		m.keysOfValues.Mark(marks, v.Strings, m.Admits)
	case len(v.Strings) > 0:
		m.markDecimals(marks, v)
	default:
		m.markWords(marks, v)
	}
}

// markDecimals is for decimals that are stored as bytes.
func (m *columnMarker) markDecimals(marks []bool, v *Vector) {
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
		marks[entry] = m.Order(m.decimals.Compare(unsafe.String(&key[0], len(key))))
	}
}

func (m *columnMarker) markWords(marks []bool, v *Vector) {
	test := m.wordTests[v.Type.Unit]
	if test == nil {
		if m.wordTests == nil {
			m.wordTests = map[time.Duration]*wordTest{}
		}
		test = newWordTest(m.Comparison, &v.Type)
		m.wordTests[v.Type.Unit] = test
	}
	if !m.kind.IsFloat() && m.kind != KindUint { // so the words are their own keys
		test.mark(marks, v.Words)
		return
	}
	keys := resize(&m.keys, len(v.Words))
	setKeys(keys, v.Words, m.kind)
	test.mark(marks, keys)
	for entry := 0; entry < len(keys) && m.kind.IsFloat(); entry++ {
		if keys[entry] == keyOfNaN {
			marks[entry] = m.NaN
		}
	}
}
