package values

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/twmb/avro"
)

// Several is how many records the library can be given at once. A call costs it as much as a
// few fields do, and records that follow each other are encoded as one with all their fields is.
const Several = 16

// maxSeveralSize is where a record has so many fields that the call no longer shows.
const maxSeveralSize = 100

// severalOf returns the schema of [Several] records, or nil.
func severalOf(library *avro.Schema) *avro.Schema {
	root, all := library.Root(), avro.SchemaNode{Type: "record", Name: "several rows"}
	for i := range Several {
		for _, f := range root.Fields {
			f.Name = keyIn(i, f.Name)
			all.Fields = append(all.Fields, f)
		}
	}
	several, _ := all.Schema(anyNames) // it only saves time
	return several
}

func keyIn(record int, key string) string { return fmt.Sprint("r", record, key) }

// NewDecodeOfSeveral returns one for slices of [Several] values, or nil if that would gain nothing.
func (p Plan[T]) NewDecodeOfSeveral() Decode[T] {
	if root := p.schema.Root; root.isLoose || root.size > maxSeveralSize || p.schema.several() == nil {
		return nil
	}
	var wire wireStruct
	var starts [Several]int
	for i := range starts {
		starts[i] = wire.add(reflect.ArrayOf(0, p.wire), skipped) // which aligns what follows as a record is
		for f := range p.wire.Fields() {
			key := f.Tag.Get("avro")
			if key != skipped {
				key = keyIn(i, key)
			}
			wire.add(f.Type, key)
		}
	}
	wire.add(p.wire, skipped) // room for the last one's padding
	all, each := reflect.New(reflect.StructOf(wire)), make([]reflect.Value, Several)
	for i, start := range starts {
		each[i] = reflect.NewAt(p.wire, unsafe.Add(all.UnsafePointer(), all.Type().Elem().Field(start).Offset)).Elem()
	}
	return p.newDecode(p.schema.several(), all, each)
}
