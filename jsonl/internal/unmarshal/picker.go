package unmarshal

import (
	"unsafe"

	"github.com/inputformat/inputformat/internal/bind"
)

// A Picker finds the values of some names or paths in record after record. It is for one goroutine at a time.
type Picker struct {
	// Values has the text of each value in the last record, or nil where the record lacks the name.
	Values [][]byte
	decoder
}

// NewPicker returns the picker of some names.
func NewPicker(names []string) *Picker {
	picker := &Picker{Values: make([][]byte, len(names))}
	var fields []*boundField
	for index, name := range names {
		keep := func(s *state, text []byte, i int, _ unsafe.Pointer) int {
			end := skip(text, i, s.depth)
			if end != failed {
				picker.Values[index] = text[i:end]
			}
			return end
		}
		fields = append(fields, &boundField{Field: bind.Field{Name: name}, decode: keep})
	}
	picker.decode = numbered(new(planner).planOfFields(fields))
	return picker
}

// Pick sets the Values. It gives up on a text that is not plainly a valid object, and on a path through a list.
func (p *Picker) Pick(text []byte) (ok bool) {
	clear(p.Values)
	return p.decodeAt(text, unsafe.Pointer(p))
}
