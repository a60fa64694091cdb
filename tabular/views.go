package tabular

import (
	"maps"
	"slices"
	"strconv"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/textio"
)

// A View is a record of [Views]: one row of a struct vector. It is valid only until the next record is read.
type View struct {
	rows *Vector
	row  int
}

// Views is [Rows] without the copy. It makes no Go values, so it is the fast way to print rows.
func Views(files Files, choice Choice) inputformat.Format[View] {
	s := choiceShape(files, choice, func(c *chooser) func([]View, *Vector) error {
		return func(records []View, rows *Vector) error {
			chosen := c.choose(rows)
			for i := range records {
				records[i] = View{chosen, i}
			}
			return nil
		}
	})
	s.lends = true
	return s
}

// WriteJSON writes what [Row.WriteJSON] would.
func (v View) WriteJSON(w textio.Buffer) {
	p := printer{to: w, text: w.AvailableBuffer()}
	p.vector(v.rows, v.row)
	p.flush()
}

// vector writes one row of a vector.
func (p *printer) vector(v *Vector, row int) {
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
			p.key(i, v.Type.Fields[i].Name)
			p.vector(child, row)
		}
		p.raw("}")
	case v.Type.Kind == KindList:
		p.raw("[")
		for item := v.Offsets[row]; item < v.Offsets[row+1]; item++ {
			p.item(int(item - v.Offsets[row]))
			p.vector(v.Children[0], int(item))
		}
		p.raw("]")
	case v.Type.Kind == KindMap:
		p.entries(v.Children[0], v.Children[1], int(v.Offsets[row]), int(v.Offsets[row+1]))
	default:
		p.raw("null")
	}
}

// entries writes a map as a [Row] would hold it: in the order of its keys, and with the last value of a key that repeats.
func (p *printer) entries(keys, values *Vector, start, end int) {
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
		p.vector(values, items[key])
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
