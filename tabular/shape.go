package tabular

import (
	"cmp"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
)

// A shape is a format that makes records of type T from the vectors of some files. It is also their [Query].
type shape[T any] struct {
	files Files
	// bind finds the columns that the records take.
	bind func(*binding) (newDecoder func(*scan) inputformat.Decoder[T], _ error)
	// lacks returns the error for a file that lacks the column of a condition, or nil if that column is then null.
	lacks func(h bind.Header, column string) error

	options     StructOptions
	isPartial   bool
	isCountOnly bool
	lends       bool
	batchSize   int // 0 unless the records are batches
}

// A binding is the columns of one file, as a shape finds them.
type binding struct {
	src        *inputformat.Source // nil outside a read
	root       Type
	partitions []inputformat.Partition
	binder     bind.Binder
	wanted     Projection // so far
}

func (s shape[T]) newBinding(o inputformat.Object, schema Schema) *binding {
	b := &binding{root: Type{Kind: KindStruct, Fields: schema}, wanted: Projection{}}
	b.binder = bind.Binder{AllowMissing: s.options.AllowMissing, Key: s.options.Tag, IsUniform: o.Table.Format != ""}
	if o.Table.Format == "" { // a table's partitions are among its columns
		b.partitions = o.Partitions()
	}
	return b
}

// fresh returns a binding of the same file, in which nothing is bound yet.
func (b *binding) fresh() *binding {
	other := *b
	other.wanted, other.binder.Lacks = Projection{}, nil
	return &other
}

func (b *binding) header() bind.Header {
	return bind.Header{Columns: b.root.Names(), Partitions: b.partitions}
}

// Layout implements [inputformat.Format].
func (s shape[T]) Layout(o inputformat.Object, _ []byte) inputformat.Layout {
	layout := s.files.Layout(o, s)
	layout.Schema, layout.Lends = inputformat.Schema{Lacks: s.lacking, AppliesWhere: true, HasOptional: s.options.AllowMissing}, s.lends
	if s.batchSize > 0 {
		layout.Settings += fmt.Sprint(" batch=", s.batchSize)
	}
	return layout
}

// lacking implements [inputformat.Schema.Lacks].
func (s shape[T]) lacking(src *inputformat.Source, tested []string) (map[string]error, error) {
	file, err := s.files.Open(src)
	if err != nil {
		return nil, err
	}
	if isBlank(file) {
		return nil, io.EOF
	}
	b := s.newBinding(src.Object, file.Schema())
	if len(tested) == 0 {
		_, err = s.bind(b)
		return b.binder.Lacks, err
	}
	return bind.Lacking(tested, func(column string) error {
		if b.root.find(column) != nil {
			return nil
		}
		return cmp.Or(b.root.checkOutsideVariants([]string{column}), s.lacks(b.header(), column))
	}), nil
}

// Open implements [inputformat.Format].
func (s shape[T]) Open(src *inputformat.Source) (_ inputformat.Decoder[T], err error) {
	defer contain(&err)
	file, err := s.files.Open(src)
	if err != nil {
		return nil, err
	}
	if isBlank(file) {
		return noRecords[T]{}, nil
	}
	request, newDecoder, err := s.plan(src.Object, file.Schema(), src)
	if err != nil {
		return nil, err
	}
	scanner, err := file.Scan(request)
	if err != nil {
		return nil, err
	}
	return newDecoder(newScan(src, scanner, request)), nil
}

// isBlank holds for a file with neither rows nor columns, as Hive and old releases of Spark write for a task with no output.
// Such a file has no column that could be missing.
func isBlank(file File) bool { return file.NumRows() == 0 && len(file.Schema()) == 0 }

type noRecords[T any] struct{}

func (noRecords[T]) Next(*T) (int64, error) { return -1, io.EOF }
func (noRecords[T]) Close() error           { return nil }

// IsPartial implements [Query].
func (s shape[T]) IsPartial() bool { return s.isPartial }

// Request implements [Query].
func (s shape[T]) Request(o inputformat.Object, schema Schema) (Request, error) {
	request, _, err := s.plan(o, schema, nil)
	return request, err
}

// Foresee implements [Query].
func (s shape[T]) Foresee(src *inputformat.Source) ([][]inputformat.Span, error) {
	file, err := s.files.Open(src)
	if err != nil {
		return nil, err
	}
	request, _, err := s.plan(src.Object, file.Schema(), src)
	if err != nil {
		return nil, err
	}
	return file.Spans(request)
}

// plan binds the shape and the object's condition to a schema. src is nil outside a read.
func (s shape[T]) plan(o inputformat.Object, schema Schema, src *inputformat.Source) (Request, func(*scan) inputformat.Decoder[T], error) {
	b := s.newBinding(o, schema)
	b.src = src
	newDecoder, err := s.bind(b)
	request := Request{Tested: Projection{}, Output: b.wanted, CountOnly: s.isCountOnly}
	if err == nil && o.Where != "" {
		lacks := func(column string) error { return s.lacks(b.header(), column) }
		request.Predicate, request.Tested, err = newPredicate(src, o.Where, b.root, lacks)
	}
	return request, newDecoder, err
}

// contain, deferred, turns a panic into an error. It does not call the file corrupt: the fault is ours
// or a Scanner's, and a good file must not be skipped for it.
func contain(err *error) {
	if v := recover(); v != nil {
		*err = fmt.Errorf("panic: %v\n\n%s", v, debug.Stack())
	}
}
