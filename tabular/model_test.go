package tabular_test

import (
	"fmt"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/memstore"
	"github.com/inputformat/inputformat/tabular"
)

// A model is a file that holds its rows as values. It makes vectors of them in whichever way choose picks,
// so that the layer meets every form of vector, and runs and reads of every length.
type model struct {
	columns tabular.Schema
	groups  [][]tabular.Row
	deleted map[int64]bool
	choose  func(n int) int // returns a number below n

	requests []tabular.Request
	outputs  []int64 // the first row of each ReadOutput
}

func (m *model) rootType() tabular.Type {
	return tabular.Type{Kind: tabular.KindStruct, Fields: m.columns}
}

func (m *model) Layout(inputformat.Object, tabular.Query) inputformat.Layout {
	return inputformat.Layout{Access: inputformat.Whole, Settings: "model"}
}

func (m *model) Open(*inputformat.Source) (tabular.File, error)      { return m, nil }
func (m *model) Schema() tabular.Schema                              { return m.columns }
func (m *model) NumRows() int64                                      { return -1 }
func (m *model) Spans(tabular.Request) ([][]inputformat.Span, error) { return nil, nil }

func (m *model) Scan(r tabular.Request) (tabular.Scanner, error) {
	m.requests = append(m.requests, r)
	return &modelScanner{model: m, request: r, rows: slices.Concat(m.groups...), group: -1}, nil
}

type modelScanner struct {
	*model
	request  tabular.Request
	rows     []tabular.Row
	run      tabular.Run
	group    int
	groupEnd int64
	last     int64 // the first row of the last read
}

func (s *modelScanner) Close() error { return nil }

func (s *modelScanner) Next() (tabular.Run, error) {
	for s.run.End == s.groupEnd {
		if s.group++; s.group >= len(s.groups) {
			return tabular.Run{}, io.EOF
		}
		s.groupEnd += int64(len(s.groups[s.group]))
	}
	end := s.groupEnd - int64(s.choose(int(s.groupEnd-s.run.End)))
	s.run = tabular.Run{First: s.run.End, End: end, IsLast: end == s.groupEnd}
	return s.run, nil
}

func (s *modelScanner) read(wanted tabular.Projection, first int64, most int) *tabular.Vector {
	if first < s.last || first < s.run.First || first+int64(most) > s.run.End || most < 1 {
		panic(fmt.Sprintf("a read of %d rows from %d, after %d, in %+v", most, first, s.last, s.run))
	}
	s.last = first
	var values []any
	for _, row := range s.rows[first:][:most-s.choose(2)*s.choose(most)] {
		values = append(values, row)
	}
	return s.nested(s.rootType(), values, wanted)
}

func (s *modelScanner) ReadTested(first int64, most int) (*tabular.Vector, error) {
	v := s.read(s.request.Tested, first, most)
	for row := 0; row < v.Len && len(s.deleted) > 0; row++ {
		v.Valid = append(v.Valid, !s.deleted[first+int64(row)])
	}
	return v, nil
}

func (s *modelScanner) ReadOutput(first int64, most int) (*tabular.Vector, error) {
	s.outputs = append(s.outputs, first)
	return s.read(s.request.Output, first, most), nil
}

func (m *model) vector(t tabular.Type, values []any, wanted tabular.Projection) *tabular.Vector {
	if len(values) > 0 && m.choose(5) == 4 {
		return &tabular.Vector{Type: t, Len: len(values), Values: values}
	}
	if t.Kind.IsNested() {
		return m.nested(t, values, wanted)
	}
	v, entries := &tabular.Vector{Type: t, Len: len(values), Valid: validOf(values)}, values
	if len(values) > 0 && m.choose(2) == 1 {
		entries = []any{scalarsOf[t.Kind][0]} // which no row may use
		for _, value := range values {
			place := slices.IndexFunc(entries, func(entry any) bool { return tabular.Text(entry) == tabular.Text(value) })
			if place < 0 && value != nil {
				place, entries = len(entries), append(entries, value)
			}
			v.Index = append(v.Index, uint32(max(place, 0)))
		}
	}
	asBytes := m.choose(2) == 1 || slices.ContainsFunc(entries, func(value any) bool { return len(tabular.Text(value)) > 18 })
	for _, value := range entries {
		appendEntry(v, value, asBytes)
	}
	return v
}

func validOf(values []any) (valid []bool) {
	for i := 0; i < len(values) && slices.Contains(values, nil); i++ {
		valid = append(valid, values[i] != nil)
	}
	return valid
}

func (m *model) nested(t tabular.Type, values []any, wanted tabular.Projection) *tabular.Vector {
	v := &tabular.Vector{Type: t, Len: len(values), Valid: validOf(values), Children: make([]*tabular.Vector, len(t.Fields))}
	parts := make([][]any, len(t.Fields))
	if t.Kind != tabular.KindStruct {
		v.Offsets = []int32{0}
	}
	for _, value := range values {
		switch t.Kind {
		case tabular.KindStruct:
			row, _ := value.(tabular.Row)
			for i, field := range t.Fields {
				parts[i] = append(parts[i], row.Get(field.Name))
			}
			continue
		case tabular.KindList:
			items, _ := value.([]any)
			parts[0] = append(parts[0], items...)
		default:
			entries, _ := value.(map[string]any)
			for key, entry := range entries {
				parts[0], parts[1] = append(parts[0], key), append(parts[1], entry)
			}
		}
		v.Offsets = append(v.Offsets, int32(len(parts[0])))
	}
	for i := range t.Fields {
		if wanted[i] != nil {
			v.Children[i] = m.vector(t.Fields[i].Type, parts[i], wanted[i])
		}
	}
	return v
}

func appendEntry(v *tabular.Vector, value any, decimalAsBytes bool) {
	var word int64
	var text string
	switch x := value.(type) {
	case bool:
		word = map[bool]int64{true: 1}[x]
	case int64:
		word = x
	case uint64:
		word = int64(x)
	case float32:
		word = int64(int32(math.Float32bits(x)))
	case float64:
		word = int64(math.Float64bits(x))
	case tabular.Date:
		word = time.Time(x).Unix() / (24 * 60 * 60)
	case time.Time:
		word = x.UnixMilli()
	case tabular.LocalTime:
		word = time.Time(x).UnixMilli()
	case tabular.TimeOfDay:
		word = time.Duration(x).Milliseconds()
	case []byte:
		text = string(x)
	case string:
		if text = x; v.Type.Kind == tabular.KindUUID {
			id := uuid.MustParse(x)
			text = string(id[:])
		}
	case tabular.Decimal:
		unscaled := new(big.Rat).Mul(x.Rat(), big.NewRat(100, 1)).Num()
		word, text = unscaled.Int64(), string(new(big.Int).Mod(unscaled, new(big.Int).Lsh(big.NewInt(1), 160)).FillBytes(make([]byte, 20)))
	}
	switch kind := v.Type.Kind; {
	case kind == tabular.KindString, kind == tabular.KindBytes, kind == tabular.KindUUID, kind == tabular.KindDecimal && decimalAsBytes:
		v.Strings = append(v.Strings, text)
	default:
		v.Words = append(v.Words, word)
	}
}

func day(year int, month time.Month, n int) time.Time {
	return time.Date(year, month, n, 0, 0, 0, 0, time.UTC)
}

// scalarsOf has some values of each kind, in their order.
var scalarsOf = map[tabular.Kind][]any{
	tabular.KindBool:    {false, true},
	tabular.KindInt:     {int64(math.MinInt64), int64(-1), int64(0), int64(2), int64(300), int64(math.MaxInt64)},
	tabular.KindUint:    {uint64(0), uint64(2), uint64(1 << 63), uint64(math.MaxUint64)},
	tabular.KindFloat32: {float32(math.Inf(-1)), float32(-1.5), float32(0), float32(0.1), float32(1e30)},
	tabular.KindFloat64: {-1e300, -1.5, 0.0, 1e-9, 0.1, math.Inf(1)},
	tabular.KindDecimal: {
		tabular.Decimal("-123456789012345678901234567890123456789012.34"), tabular.Decimal("-2.57"), tabular.Decimal("-2.56"), tabular.Decimal("-0.01"),
		tabular.Decimal("0.00"), tabular.Decimal("1.28"), tabular.Decimal("2.56"), tabular.Decimal("92233720368547758.08"),
	},
	tabular.KindString:    {"", "a", "a\n\"b", "é"},
	tabular.KindBytes:     {[]byte{}, []byte("a"), []byte("b")},
	tabular.KindUUID:      {"00000000-0000-0000-0000-000000000001", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
	tabular.KindDate:      {tabular.Date(day(1, 1, 1)), tabular.Date(day(1969, 12, 31)), tabular.Date(day(2026, 3, 1))},
	tabular.KindTimestamp: {day(1500, 1, 1), day(1970, 1, 1).Add(-time.Millisecond), day(2026, 3, 1), day(9999, 12, 31)},
	tabular.KindLocalTime: {tabular.LocalTime(day(1969, 7, 20)), tabular.LocalTime(day(2026, 3, 1).Add(1500 * time.Millisecond))},
	tabular.KindTimeOfDay: {tabular.TimeOfDay(0), tabular.TimeOfDay(time.Hour + time.Millisecond)},
}

func scalar(kind tabular.Kind) tabular.Type {
	t := tabular.Type{Kind: kind}
	switch kind {
	case tabular.KindDecimal:
		t.Precision, t.Scale = 45, 2
	case tabular.KindTimestamp, tabular.KindLocalTime, tabular.KindTimeOfDay:
		t.Unit = time.Millisecond
	}
	return t
}

func listOf(item tabular.Type) tabular.Type {
	return tabular.Type{Kind: tabular.KindList, Fields: []tabular.Column{{Type: item}}}
}

func mapOf(value tabular.Type) tabular.Type {
	return tabular.Type{Kind: tabular.KindMap, Fields: []tabular.Column{{Type: scalar(tabular.KindString)}, {Type: value}}}
}

// structOf calls its fields a, b, c and so on.
func structOf(fields ...tabular.Type) tabular.Type {
	t := tabular.Type{Kind: tabular.KindStruct}
	for i, field := range fields {
		t.Fields = append(t.Fields, tabular.Column{Name: string(rune('a' + i)), Type: field})
	}
	return t
}

func drawValue(r *rapid.T, t tabular.Type) any {
	if rapid.IntRange(0, 3).Draw(r, "null") == 3 {
		return nil
	}
	switch t.Kind {
	case tabular.KindStruct:
		return drawRow(r, t)
	case tabular.KindList:
		items := []any{}
		for range rapid.IntRange(0, 3).Draw(r, "items") {
			items = append(items, drawValue(r, t.Fields[0].Type))
		}
		return items
	case tabular.KindMap:
		entries := map[string]any{}
		for _, key := range []string{"x", "y"}[:rapid.IntRange(0, 2).Draw(r, "entries")] {
			entries[key] = drawValue(r, t.Fields[1].Type)
		}
		return entries
	}
	return rapid.SampledFrom(scalarsOf[t.Kind]).Draw(r, "value")
}

func drawRow(r *rapid.T, t tabular.Type) tabular.Row {
	row := tabular.Row{Names: t.Names()}
	for _, field := range t.Fields {
		row.Values = append(row.Values, drawValue(r, field.Type))
	}
	return row
}

// drawModel also returns the rows that are not deleted.
func drawModel(r *rapid.T, root tabular.Type) (m *model, live []tabular.Row) {
	m = &model{columns: root.Fields, deleted: map[int64]bool{}, choose: chooser(rapid.Uint64().Draw(r, "forms"))}
	hasDeletes, n := rapid.Bool().Draw(r, "deletes"), int64(0)
	for range rapid.IntRange(1, 3).Draw(r, "groups") {
		var group []tabular.Row
		for range rapid.SampledFrom([]int{0, 1, 9, 40}).Draw(r, "rows") {
			group = append(group, drawRow(r, root))
			if hasDeletes && rapid.IntRange(0, 2).Draw(r, "deleted") == 2 {
				m.deleted[n] = true
			} else {
				live = append(live, group[len(group)-1])
			}
			n++
		}
		m.groups = append(m.groups, group)
	}
	return m, live
}

func chooser(seed uint64) func(int) int { return rand.New(rand.NewPCG(seed, 0)).IntN }

// plainly picks flat vectors, whole runs and full reads.
func plainly(int) int { return 0 }

func inputOf[T any](format inputformat.Format[T], conditions ...string) *inputformat.Input[T] {
	in := &inputformat.Input[T]{Store: memstore.Store{"mem://b/day=7/a": []byte("x")}, Format: format, Paths: []string{"mem://b/"}}
	for _, condition := range conditions {
		in.Filters = append(in.Filters, inputformat.Where(condition))
	}
	return in
}
