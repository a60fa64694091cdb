package tabular

import (
	"maps"
	"slices"
	"strconv"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/textio"
)

// A View is one row, as [Print] lends it: it is valid only until the next record is read. A View prints straight from
// the vectors and makes no Go values, so it is the fast way to print a row.
type View struct {
	*viewed
	row int
}

// viewed is a vector and its column names, which the views of all its rows share.
type viewed struct {
	vector Vector
	names  []string
	keys   *keys
	rows   []Row // made for all at once, if any is asked for
}

// Print is like [Rows], for a job that turns each row into text. Each record is a [View] with its text. The printers
// that newPrinter returns make that text on all cores. If newPrinter is nil, the records have no text.
func Print(files Files, choice Choice, newPrinter func() textio.Printer[View]) inputformat.Format[textio.Printed[View]] {
	s := choiceShape(files, choice, func(b *binding, c *chooser) recordMaker[textio.Printed[View]] {
		v := &viewer{chooser: c, newPage: func() *textio.Page[View] { return textio.NewPage(b.src, newPrinter) }}
		return recordMaker[textio.Printed[View]]{fill: v.fill, reset: v.reset}
	})
	s.lends = true
	return s
}

// A viewer makes the records of [Print].
type viewer struct {
	*chooser
	newPage func() *textio.Page[View]
	page    *textio.Page[View]
	keys    *keys
	viewed  stock[viewed]
}

func (v *viewer) reset() {
	if v.page == nil {
		v.page, v.keys = v.newPage(), keysOf(v.chosen.Type)
	}
	v.page.Reset()
	v.viewed.trim()
	v.viewed.reset()
}

func (v *viewer) fill(records []textio.Printed[View], rows *Vector) error {
	shared := v.viewed.take()
	shared.vector.Slice(v.choose(rows), 0, rows.Len)
	shared.names, shared.keys, shared.rows = v.names, v.keys, nil
	size := rows.contentSize()
	for i := range records {
		records[i].Record = View{shared, i}
		v.page.Print(&records[i], size)
	}
	return nil
}

// Names returns the names of the columns, which must not be modified.
func (v View) Names() []string { return v.names }

// Row returns a copy that is the caller's to keep.
func (v View) Row() Row {
	if v.rows == nil {
		v.rows = v.vector.rows(v.names, nil)
	}
	return v.rows[v.row]
}

// WriteJSON writes what [Row.WriteJSON] would.
func (v View) WriteJSON(w textio.Buffer) {
	p := printer{to: w, text: w.AvailableBuffer()}
	p.vector(&v.vector, v.keys, v.row)
	p.flush()
}

// AppendJSON appends what WriteJSON writes. Use WriteJSON if the row may be large.
func (v View) AppendJSON(b []byte) []byte {
	p := printer{text: b}
	p.vector(&v.vector, v.keys, v.row)
	return p.text
}

// AppendCell appends the value of a column as [Text] gives it, except that bytes stay as they are. It appends nothing for a null.
func (v View) AppendCell(b []byte, column int) (_ []byte, isNull bool) {
	c := v.vector.Children[column]
	switch {
	case c.isNull(v.row) || c.isBoxed() && c.Values[c.entry(v.row)] == nil || c.Type.Kind == KindNull:
		return b, true
	case c.isBoxed():
		return append(b, textOf(c.Values[c.entry(v.row)])...), false
	case c.Type.Kind == KindString, c.Type.Kind == KindBytes:
		return append(b, c.Strings[c.entry(v.row)]...), false
	}
	p := printer{text: b}
	p.vector(c, &v.keys.fields[column], v.row)
	if text := p.text[len(b):]; text[0] == '"' {
		return p.text[:len(b)+copy(text, text[1:len(text)-1])], false
	}
	return p.text, false
}

// keys are the names in a type as JSON has them, so that they are escaped once and not in every row.
type keys struct {
	lead   string // what comes before the field's value, such as ,"id":
	fields []keys
}

func keysOf(t Type) *keys {
	k := &keys{}
	for i, f := range t.Fields {
		var p printer
		p.key(i, f.Name)
		k.fields = append(k.fields, keys{string(p.text), keysOf(f.Type).fields})
	}
	return k
}

// vector writes one row of a vector.
func (p *printer) vector(v *Vector, k *keys, row int) {
	switch {
	case v.isNull(row):
		p.raw("null")
	case v.isBoxed():
		p.value(v.Values[v.entry(row)])
	case v.entries() > 0:
		p.entry(v, v.entry(row))
	case v.Type.Kind == KindStruct:
		p.raw("{")
		for i, child := range v.Children {
			p.flushLong()
			p.raw(k.fields[i].lead)
			p.vector(child, &k.fields[i], row)
		}
		p.raw("}")
	case v.Type.Kind == KindList:
		p.raw("[")
		for item := v.Offsets[row]; item < v.Offsets[row+1]; item++ {
			p.item(int(item - v.Offsets[row]))
			p.vector(v.Children[0], &k.fields[0], int(item))
		}
		p.raw("]")
	case v.Type.Kind == KindMap:
		p.entries(v.Children[0], v.Children[1], &k.fields[1], int(v.Offsets[row]), int(v.Offsets[row+1]))
	default:
		p.raw("null")
	}
}

// entries writes a map as a [Row] would hold it: in the order of its keys, and with the last value of a key that repeats.
func (p *printer) entries(keys, values *Vector, ofValues *keys, start, end int) {
	items, box := make(map[string]int, end-start), keys.boxer()
	for item := start; item < end; item++ {
		var key any
		if !keys.isNull(item) && keys.entries() > 0 {
			key = box(keys.entry(item))
		} else if !keys.isNull(item) {
			var one Vector
			one.Slice(keys, item, item+1)
			key = one.AppendValues(nil)[0]
		}
		items[Text(key)] = item
	}
	p.raw("{")
	for i, key := range slices.Sorted(maps.Keys(items)) {
		p.key(i, key)
		p.vector(values, ofValues, items[key])
	}
	p.raw("}")
}

func (p *printer) entry(v *Vector, entry int) {
	switch kind := v.Type.Kind; kind {
	case KindInt:
		p.text = strconv.AppendInt(p.text, v.Words[entry], 10)
	case KindString, KindBytes:
		printString(p, v.Strings[entry])
	case KindFloat64:
		p.float(float64Of(v.Words[entry]), 64)
	case KindFloat32:
		p.float(float64(float32Of(v.Words[entry])), 32)
	case KindBool:
		p.text = strconv.AppendBool(p.text, v.Words[entry] != 0)
	case KindDecimal:
		p.text = v.appendText(p.text, entry)
	case KindUUID, KindInterval:
		p.text = append(v.appendText(append(p.text, '"'), entry), '"')
	case KindDate, KindTimestamp, KindLocalTime:
		p.time(timeOf(v.Words[entry], v.Type.unit()), kind)
	default:
		p.value(v.boxer()(entry))
	}
}
