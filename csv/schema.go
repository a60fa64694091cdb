package csv

import (
	"errors"
	"io"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
)

var errUnreadable = errors.New("the object's reader will report a fault")

// lacking implements [inputformat.Schema.Lacks].
func (f Rows) lacking(src *inputformat.Source, tested []string) (map[string]error, error) {
	// Only the tested columns are asked about. The object's reader reports any other missing column.
	top := f
	src.Object.Where, top.Columns, top.Optional = "", nil, slices.Concat(f.Columns, f.Optional)
	return top.lookAtHeader(src, tested, func(r *reader) (map[string]error, error) {
		header := bind.Header{Columns: r.names, Partitions: src.Object.Partitions()}
		return bind.Lacking(tested, func(column string) error {
			_, err := f.placeOf(column, header)
			return err
		}), nil
	})
}

// lacking implements [inputformat.Schema.Lacks]. With no tested columns, it answers for the struct's fields.
func (f Structs[T]) lacking(src *inputformat.Source, tested []string) (map[string]error, error) {
	fields, err := fieldsOf[T]()
	if len(tested) > 0 || !f.AllowMissing || err != nil {
		return f.rows().lacking(src, tested)
	}
	return f.rows().lookAtHeader(src, nil, func(r *reader) (map[string]error, error) {
		_, lacks, err := f.bind(fields, r.columns, src.Object)
		if err != nil {
			return nil, errUnreadable
		}
		return lacks, nil
	})
}

// lookAtHeader reads an object's header and returns what look makes of it. It leaves a fault for the object's reader to
// report, except for a header that disagrees with the others, which it reports if there are no tested columns.
func (f Rows) lookAtHeader(src *inputformat.Source, tested []string, look func(*reader) (map[string]error, error)) (map[string]error, error) {
	r, err := f.openCompared(src)
	switch {
	case errors.Is(err, errDisagreement) && len(tested) == 0:
		return nil, err
	case err != nil:
		return nil, errUnreadable
	}
	defer r.close()
	if r.width == 0 {
		return nil, io.EOF
	}
	return look(r)
}
