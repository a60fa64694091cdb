package jsonl

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
)

// JSON has no header. So to tell a mistyped name from a rare field, planning reads an object's records until it has seen the name.

var errUnreadable = errors.New("the object's reader will report a fault")

// firstRecords is how many records a short look goes through, where a name may well be missing from all.
const firstRecords = 100

// search gives goesOn one record after another, until it returns false. It returns the first record's keys, for a message.
func (f Views) search(src *inputformat.Source, goesOn func(record []byte) bool) (keys string, _ error) {
	src.End, src.Object.Where, f.Partitions = src.Object.Size, "", false
	decoder, err := f.Open(src) // which calls no Reject, since this source delivers no record
	if err != nil {
		return "", err
	}
	defer decoder.Close()
	var record json.RawMessage
	for {
		_, err := decoder.Next(&record)
		switch {
		case err == io.EOF && keys == "":
			return "", io.EOF
		case err == io.EOF:
			return keys, nil
		case err != nil:
			return "", errUnreadable
		case keys == "":
			keys = keysOf(record)
		}
		if !goesOn(record) {
			return keys, nil
		}
	}
}

func errUnseen(names []string, keys string, remedy inputformat.Remedy) error {
	return inputformat.Advise(fmt.Errorf("%w %s; the first has %s", inputformat.ErrUnseen, structs.Either(names), keys), remedy)
}

// lacksTested implements [inputformat.Schema.Lacks] for the columns of a condition.
func (f Views) lacksTested(src *inputformat.Source, tested []string) (map[string]error, error) {
	unseen := slices.DeleteFunc(slices.Clone(tested), bind.Choice{Optional: f.Optional}.IsOptional)
	if len(unseen) == 0 {
		return nil, nil
	}
	finder, left := newFinder(slices.Clone(unseen)), firstRecords
	if src.End > 1 {
		left = math.MaxInt
	}
	keys, err := f.search(src, func(record []byte) bool {
		if finder.find(record) {
			unseen = slices.DeleteFunc(unseen, func(column string) bool { return finder.Values[slices.Index(finder.names, column)] != nil })
		}
		left--
		return len(unseen) > 0 && left > 0
	})
	return bind.Lacking(unseen, func(column string) error { return errUnseen([]string{column}, keys, makeOptional(column)) }), err
}

func makeOptional(name string) inputformat.Remedy {
	return inputformat.Remedy{When: "if all records may lack it", Field: "Optional", Value: name}
}

// withFields returns a schema that, with no tested columns, answers for the fields that the records take.
func withFields(schema inputformat.Schema, lacksFields func(*inputformat.Source) (map[string]error, error)) inputformat.Schema {
	lacksTested := schema.Lacks
	schema.HasOptional, schema.Lacks = true, func(src *inputformat.Source, tested []string) (map[string]error, error) {
		if len(tested) > 0 {
			return lacksTested(src, tested)
		}
		return lacksFields(src)
	}
	return schema
}

// mayBeMissing holds for a field that no record needs to have.
func mayBeMissing(f bind.Field) bool {
	return f.Optional || f.Type.Kind() == reflect.Pointer || slices.Contains(f.Options, "omitempty")
}

// optionalIn returns the names and paths of the fields of a type that no record needs to have.
func optionalIn(t reflect.Type) (paths []string) {
	var add func(fields []*sought)
	add = func(fields []*sought) {
		for _, s := range fields {
			if mayBeMissing(s.Field) && s.within == nil {
				paths = append(paths, s.paths...)
			}
			add(s.within)
		}
	}
	add(soughtIn(t, "", nil))
	return paths
}

// sought is a field that a survey looks for.
type sought struct {
	bind.Field
	paths  []string // from the record, by each of its names
	within []*sought
	// isDue says that an object was seen which could have had the field. The fields of a struct that is always null are never due.
	isDue, isSeen bool
}

// soughtIn returns the fields of the struct that a type is, or holds in a pointer, slice or map.
func soughtIn(t reflect.Type, prefix string, outer []reflect.Type) (all []*sought) {
	if slices.Contains(outer, t) || isLeftToJSON(t) || len(outer) > maxSoughtDepth {
		return nil
	}
	outer = append(outer, t)
	if structs.IsSQLNull(t) {
		return soughtIn(t.Field(0).Type, prefix, outer)
	}
	if kind := t.Kind(); kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Array || kind == reflect.Map {
		return soughtIn(t.Elem(), prefix, outer)
	}
	if !isBoundByFields(t) {
		return nil
	}
	for _, f := range bind.Fields(t, "json") {
		s := &sought{Field: f}
		for _, name := range f.Names() {
			s.paths = append(s.paths, prefix+name)
		}
		s.within = soughtIn(f.Type, s.paths[0]+".", outer)
		all = append(all, s)
	}
	return all
}

// maxSoughtDepth bounds the paths through types that refer to each other.
const maxSoughtDepth = 8

// see notes which of the fields of a type a value has.
func see(fields []*sought, t reflect.Type, value []byte) {
	t = structs.NotNull(t)
	switch {
	case len(fields) == 0:
	case value[0] == '[' && (t.Kind() == reflect.Slice || t.Kind() == reflect.Array):
		for item := range items(value) {
			see(fields, t.Elem(), item)
		}
	case t.Kind() == reflect.Map:
		for _, entry := range members(value) {
			see(fields, t.Elem(), entry)
		}
	case value[0] == '{':
		for _, s := range fields {
			s.isDue = s.isDue || !slices.ContainsFunc(s.Names(), func(name string) bool { return liesInNull(value, name) })
			if s.isComplete() {
				continue
			}
			if inner := lookUp(value, s.Field); inner != nil {
				s.isSeen = true
				see(s.within, s.Type, inner)
			}
		}
	}
}

// liesInNull reports whether a path such as addr.city leads into a null or an empty array.
func liesInNull(object []byte, path string) bool {
	dot := strings.LastIndexByte(path, '.')
	if dot < 0 {
		return false
	}
	outer := lookUp(object, bind.Field{Name: path[:dot]})
	if outer == nil {
		return liesInNull(object, path[:dot])
	}
	return outer[0] == 'n' || outer[0] == '[' && skipSpace(outer[1:])[0] == ']'
}

// isComplete reports that there is no more to learn about the field, nor about the fields within it.
func (s *sought) isComplete() bool {
	return (s.isSeen || mayBeMissing(s.Field)) && !slices.ContainsFunc(s.within, func(inner *sought) bool { return !inner.isComplete() })
}

// appendLacking appends the fields that were due and have not been seen.
func appendLacking(lacking, fields []*sought) []*sought {
	for _, s := range fields {
		if s.isDue && !s.isSeen && !mayBeMissing(s.Field) {
			lacking = append(lacking, s)
		}
		lacking = appendLacking(lacking, s.within)
	}
	return lacking
}

// survey returns the errors for the fields of a struct that no record of an object has.
func (f Views) survey(src *inputformat.Source, t reflect.Type) (lacks map[string]error, _ error) {
	return f.seek(src, t, soughtIn(t, "", nil), func(string) inputformat.Remedy {
		return inputformat.Remedy{When: "if all records may lack it", Field: "the option omitempty in the field's tag"}
	})
}

// seek returns the errors for the fields of a type that no record of an object has.
func (f Views) seek(src *inputformat.Source, t reflect.Type, fields []*sought, remedy func(path string) inputformat.Remedy) (lacks map[string]error, _ error) {
	record := &sought{isSeen: true, within: fields}
	for _, s := range record.within {
		s.isSeen = !(bind.Header{Partitions: src.Object.Partitions()}).BindField(s.Field).IsMissing()
	}
	excuse(record.within, bind.Choice{Optional: f.Optional})
	var lacking []*sought
	count := 0
	keys, err := f.search(src, func(text []byte) bool {
		see(record.within, t, text)
		lacking, count = appendLacking(lacking[:0], record.within), count+1
		// While nothing is lacking, a struct that may be missing could yet come, and lack a field of its own.
		return len(lacking) > 0 || count < firstRecords && !record.isComplete()
	})
	lacks = map[string]error{}
	for _, s := range lacking {
		lacks[s.paths[0]] = errUnseen(s.paths, keys, remedy(s.paths[0]))
	}
	return lacks, err
}

// excuse lets the fields be missing that a choice calls optional.
func excuse(fields []*sought, c bind.Choice) {
	for _, s := range fields {
		s.Optional = s.Optional || slices.ContainsFunc(s.paths, c.IsOptional)
		excuse(s.within, c)
	}
}
