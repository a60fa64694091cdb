package toarrow

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/inputformat/inputformat"
)

// NewReader returns an Arrow reader of an input's batches, in order. Release the reader to end its requests.
//
// A reader has one schema, so NewReader reads the first batch before it returns, and fails if that read fails. If no
// row is found, the reader has the schema of the first file. If a later file has other columns or types, the reader
// stops, and its Err is [inputformat.ErrUnsupported]. Set [Batches.Schema] to read such files together.
func NewReader(ctx context.Context, in *inputformat.Input[arrow.RecordBatch]) (array.RecordReader, error) {
	ctx, cancel := context.WithCancel(ctx)
	r := &reader{batches: make(chan located), cancel: cancel}
	r.references.Store(1)
	go r.send(in.LocatedRecords(ctx))

	r.isAhead = r.Next()
	if r.err == nil && !r.isAhead {
		r.schema, r.err = schemaWithoutRows(ctx, in)
	}
	if r.err != nil {
		r.Release()
		return nil, r.err
	}
	return r, nil
}

// schemaWithoutRows reads an input without its filters, until some file has given its schema.
func schemaWithoutRows(ctx context.Context, in *inputformat.Input[arrow.RecordBatch]) (*arrow.Schema, error) {
	all := &inputformat.Input[arrow.RecordBatch]{Store: in.Store, Format: in.Format, Paths: in.Paths, Manifest: in.Manifest, Raw: in.Raw, Tuning: in.Tuning}
	var ofEmptyFile atomic.Pointer[arrow.Schema]
	if format, isOurs := in.Format.(Batches); isOurs && format.Schema != nil {
		return format.Schema, nil
	} else if isOurs {
		format.onSchema = func(schema *arrow.Schema) { ofEmptyFile.Store(schema) }
		all.Format = format
	}
	for batch, err := range all.Records(ctx) {
		if err != nil {
			return nil, err
		}
		return batch.Schema(), nil
	}
	return cmp.Or(ofEmptyFile.Load(), arrow.NewSchema(nil, nil)), nil
}

type located struct {
	inputformat.Located[arrow.RecordBatch]
	err error
}

// A reader takes its batches from a goroutine. With [iter.Pull] it could not be called from C, as ADBC and DuckDB
// do, since that ties a caller to its thread.
type reader struct {
	batches    chan located
	cancel     context.CancelFunc
	references atomic.Int64

	schema  *arrow.Schema
	first   string // the URL of the file that gave the schema
	batch   arrow.RecordBatch
	isAhead bool // the batch was read before Next was called for it
	err     error
}

func (r *reader) send(batches iter.Seq2[inputformat.Located[arrow.RecordBatch], error]) {
	defer close(r.batches)
	for batch, err := range batches {
		r.batches <- located{batch, err}
	}
}

func (r *reader) Next() bool {
	if r.isAhead {
		r.isAhead = false
		return true
	}
	if r.err != nil {
		return false
	}
	next := <-r.batches
	r.batch, r.err = next.Record, next.err
	switch {
	case r.err != nil || r.batch == nil:
	case r.schema == nil:
		r.schema, r.first = r.batch.Schema(), next.URL()
	case !r.schema.Equal(r.batch.Schema()):
		r.batch, r.err = nil, r.errOtherSchema(next.URL(), r.batch.Schema())
	}
	return r.batch != nil
}

func (r *reader) errOtherSchema(url string, other *arrow.Schema) error {
	same := 0
	for same < min(r.schema.NumFields(), other.NumFields()) && r.schema.Field(same).Equal(other.Field(same)) {
		same++
	}
	describe := func(s *arrow.Schema) string {
		if same == s.NumFields() {
			return "no further column"
		}
		return fmt.Sprintf("%q of %.200v", s.Field(same).Name, s.Field(same).Type)
	}
	err := fmt.Errorf("%w: this has %s, where %s has %s", inputformat.ErrUnsupported, describe(other), inputformat.Printable(r.first), describe(r.schema))
	return &inputformat.Error{URL: url, Offset: -1, Err: inputformat.Advise(err, inputformat.Remedy{When: "to give all files one schema", Field: "Schema"})}
}

func (r *reader) Schema() *arrow.Schema          { return r.schema }
func (r *reader) RecordBatch() arrow.RecordBatch { return r.batch }
func (r *reader) Record() arrow.RecordBatch      { return r.batch }
func (r *reader) Err() error                     { return r.err }
func (r *reader) Retain()                        { r.references.Add(1) }

// Release waits for the read to end, once the last reference is gone.
func (r *reader) Release() {
	if r.references.Add(-1) == 0 {
		r.cancel()
		for range r.batches { //nolint:revive // waits for the goroutine
		}
	}
}
