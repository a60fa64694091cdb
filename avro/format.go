package avro

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro/internal/values"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/sidefile"
	"github.com/inputformat/inputformat/tabular"
)

// format is what Rows, Count and Structs have in common.
type format[T any] struct {
	viewer tabular.Viewer // or nil
	plan   func(*file) (values.Plan[T], error)
	// lacks returns the error for a file that lacks the column of a condition, or nil if that is then null.
	lacks func(h bind.Header, column string) error
}

func (f format[T]) Layout(inputformat.Object, []byte) inputformat.Layout {
	testable := func(src *inputformat.Source, column string) error {
		file, err := open(src, f.viewer)
		if err != nil || file.root.Has(column) {
			return err
		}
		return f.lacks(file.columns(), column)
	}
	return inputformat.Layout{Access: inputformat.Splittable, Settings: "avro", Screen: sidefile.Screen, Testable: testable}
}

func (f format[T]) Open(src *inputformat.Source) (inputformat.Decoder[T], error) {
	file, err := open(src, f.viewer)
	if err != nil {
		return nil, err
	}
	plan, err := f.plan(file)
	if err != nil {
		return nil, err
	}
	tests, err := file.tests(f.lacks)
	if err != nil {
		return nil, err
	}
	return newDecoder(file, plan, tests)
}
