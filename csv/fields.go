package csv

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/tabular"
)

// fieldsOf returns the fields of a struct that take a column.
func fieldsOf[T any]() ([]structs.Field, error) {
	t := structs.PointedAt(reflect.TypeFor[T]())
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%v is not a struct", reflect.TypeFor[T]())
	}
	fields := fieldsIn(t)
	if len(fields) == 0 {
		return nil, fmt.Errorf("%v has no exported field", t)
	}
	return fields, nil
}

var fieldsIn = structs.Cached(func(t reflect.Type) []structs.Field {
	return slices.DeleteFunc(structs.Fields(t, tagOf), func(f structs.Field) bool { return f.IsAmbiguous })
})

// pointsTo returns the most bytes that lie behind the pointers of a record.
func pointsTo[T any](fields []structs.Field) int {
	size := sizeBehind(reflect.TypeFor[T]())
	for i, f := range fields {
		size += sizeBehind(f.Type)
		if i == 0 || f.In != fields[i-1].In { // its neighbours have the same way
			size += f.Missing(nil)
		}
	}
	return size
}

func sizeBehind(t reflect.Type) int {
	if t.Kind() != reflect.Pointer {
		return 0
	}
	return int(structs.PointedAt(t).Size())
}

func tagOf(f reflect.StructField) structs.Tag {
	tag := f.Tag.Get("csv")
	parts := strings.Split(tag, ",")
	name, options := parts[0], parts[1:]
	if structs.IsStruct(f.Type) && (slices.Contains(options, "inline") || f.Anonymous && tag == "") {
		return structs.Tag{Name: name, IsFlattened: true, IsLeftOut: name == "-"}
	}
	return structs.Tag{Name: cmp.Or(name, f.Name), Options: options, IsExplicit: tag != "", IsLeftOut: name == "-" || !f.IsExported()}
}

func asTabular(f structs.Field) tabular.Field {
	return tabular.Field{Name: f.Name, Optional: slices.Contains(f.Options, "allowmissing"), Type: f.Type, Index: f.Index}
}
