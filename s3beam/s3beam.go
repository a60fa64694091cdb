// Package s3beam reads records from S3 into Apache Beam.
//
// A format may hold functions, which cannot travel in a pipeline. So the driver
// and its workers, which run the same binary, know it by a registered name:
//
//	var logs = s3beam.Register("logs", text.Lines{})
//
//	func build(s beam.Scope) {
//		lines := logs.Read(s, "s3://lake/logs/") // PCollection<text.Line>
//	}
//
// The pipeline holds only that name and the paths, and no credentials. Each worker makes its own
// client from its own environment.
//
// A read lists the paths, and then reads the objects in a splittable DoFn, which the runner can
// split again while it runs. To read one object of 315 MB on Prism, it downloads 1.008 times the
// object's size. Beam's textio downloads 5.95 times the size. To measure both, run this in the
// package's directory:
//
//	go test -run '^$' -bench Downloaded
//
// The package is a module of its own, so that other users of inputformat do not inherit Beam's
// dependencies. examples/wordcount is a whole pipeline.
package s3beam

import (
	"context"
	"fmt"
	"reflect"
	"sync"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3input"
)

// A Source reads records of type T.
type Source[T any] struct {
	name      string
	format    inputformat.Format[T]
	configure []func(context.Context, *inputformat.Input[T]) error
	shared    func() (*inputformat.Input[T], error) // a worker's bundles share one budget for readahead
}

// source is a Source of any type, as the DoFns see it.
type source interface {
	plan(ctx context.Context, paths []string, indexes bool, emit func(work)) error
	read(ctx context.Context, split inputformat.Split, claim func(inputformat.Position) bool, emit func(beam.T)) error
}

// sources is by name. Like Beam's own registries, it is filled before beam.Init.
var sources = map[string]source{}

// Register returns a source that reads with format. Call it while the program initialises, such as
// in a package-level var, so that the workers know the source too. It panics if name is already
// registered.
//
// The format's records must be the caller's to keep, and of a type that Beam can encode. So use no
// Views format, and for JSON and Parquet use a struct of your own. [inputformat.Map] can convert
// other records. Each configure function runs on the workers, and may set the input's Filters,
// Tuning, Store and so on.
func Register[T any](name string, format inputformat.Format[T], configure ...func(context.Context, *inputformat.Input[T]) error) *Source[T] {
	if sources[name] != nil {
		panic(fmt.Sprintf("s3beam: the name %q is registered twice", name))
	}
	t := reflect.TypeFor[T]()
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() == reflect.Struct {
		beam.RegisterType(t)
	}
	s := &Source[T]{name: name, format: format, configure: configure}
	s.shared = sync.OnceValues(func() (*inputformat.Input[T], error) { return s.input(context.Background(), nil) })
	sources[name] = s
	return s
}

// Read returns a PCollection<T> of every record under the paths. The paths are as for
// [inputformat.Input], and are listed when the pipeline runs.
func (s *Source[T]) Read(scope beam.Scope, paths ...string) beam.PCollection {
	return s.expand(scope, &planFn{Source: s.name, Paths: paths})
}

// ReadIndexed is like Read, but lets all workers share the large objects that Read would give to
// one worker, such as gzip and quoted CSV. To do so, one worker first indexes those objects; see
// [inputformat.Job.Index].
func (s *Source[T]) ReadIndexed(scope beam.Scope, paths ...string) beam.PCollection {
	return s.expand(scope, &planFn{Source: s.name, Paths: paths, Indexes: true})
}

func (s *Source[T]) expand(scope beam.Scope, plan *planFn) beam.PCollection {
	scope = scope.Scope("s3beam.Read(" + s.name + ")")
	planned := beam.ParDo(scope, plan, beam.Impulse(scope))
	return beam.ParDo(scope, &readFn{Source: s.name}, beam.Reshuffle(scope, planned), beam.TypeDefinition{Var: beam.TType, T: reflect.TypeFor[T]()})
}

func (s *Source[T]) input(ctx context.Context, paths []string) (*inputformat.Input[T], error) {
	store, err := s3input.NewStore(ctx, s3input.Config{})
	in := &inputformat.Input[T]{Store: store, Format: s.format, Paths: paths}
	for i := 0; i < len(s.configure) && err == nil; i++ {
		err = s.configure[i](ctx, in)
	}
	return in, err
}

func (s *Source[T]) plan(ctx context.Context, paths []string, indexes bool, emit func(work)) error {
	in, err := s.input(ctx, paths)
	if err != nil {
		return err
	}
	defer in.Close()
	splits := in.Splits
	if indexes {
		splits = in.IndexedSplits
	}
	for split, err := range splits(ctx) {
		if err != nil {
			return err
		}
		// An object that the plan cuts is sent whole, for the runner to cut alike.
		if w := (work{Ranges: split.Ranges, Step: split.Len()}); w.Ranges[0].Start == 0 && w.Step > 0 {
			w.Ranges[0].End = w.Ranges[0].Size
			emit(w)
		}
	}
	return nil
}

func (s *Source[T]) read(ctx context.Context, split inputformat.Split, claim func(inputformat.Position) bool, emit func(beam.T)) error {
	in, err := s.shared()
	if err != nil {
		return err
	}
	r, err := in.Open(ctx, split)
	if err != nil {
		return err
	}
	defer r.Close()
	var records int64
	// The records at one anchor go together, so the first that is read claims them all.
	for ; r.Next() && (records > 0 && r.Position().Ordinal > 0 || claim(r.Position())); records++ {
		emit(r.Record())
	}
	recordsRead.Inc(ctx, records)
	return r.Err()
}
