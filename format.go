package inputformat

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/hint"
	"github.com/inputformat/inputformat/internal/prefetch"
	"github.com/inputformat/inputformat/internal/tablehook"
)

// HeadSize is how many of an object's first bytes a [Format] is shown.
const HeadSize = prefetch.HeadSize

// A Format turns the bytes of a range into records. It must be safe for concurrent use. The library does the listing,
// planning, fetching, retries and checkpoints.
//
// The documentation of examples/fasta walks through writing a format, and package formattest checks a format against
// the rule of ownership. If you have a parser and need not split objects, package parser is enough. If your files
// have typed columns, implement tabular.Files.
//
// # Wrapping a format
//
// [Map] converts each record. [FlatMap] also drops or multiplies records, and sees their object. To change how
// objects are laid out or opened, embed the format in a struct that has its own Layout or Open. [Layout] and
// [MidwayDecoder] say what such a wrapper must pass on.
//
// # Tools for a format's author
//
// Bytes:
//
//   - [Source.Scatter], with [Random] access, reads chosen spans in merged requests. [Layout.Foresee] fetches the
//     spans before the range's turn.
//   - [Once] loads a footer once for all ranges of an object.
//   - [Source.Store] and [OnceFor] read another object, such as a file of deletes.
//   - [Source.Within] reads a file inside an object through another format.
//   - codec.Set.Decompress gives the decompressed bytes of a whole object that is not text.
//   - [Layout.Examine] decides whether an object can be split, where its head cannot show that.
//
// Text:
//
//   - textio.Open decompresses and decodes a range, and textio.OpenTop reads a header from any range.
//   - textio.Peek shows the first decoded text, to choose another format by.
//   - textio.Window gives text as one run of bytes, for a parser that needs no anchors.
//
// Columns:
//
//   - tabular.Files gives typed columns their structs, rows, batches, partitions and conditions.
//   - [Layout.Schema] adds conditions, optional fields and header checks to a format that makes no vectors.
//   - tabular.Assign and tabular.AssignPartition fill a struct's field, and tabular.Row holds a row of any schema.
//   - [Shared] and [Schema.IsCompared] check objects against each other, and [Notes] against earlier runs.
//
// Listing:
//
//   - [Layout.Screen] leaves out objects such as index files. sidefile.Screen does so for the side files of Athena,
//     Redshift and DynamoDB.
//   - [Layout.Table] reads a table, whose metadata names its files.
//
// Speed:
//
//   - [Pipeline] and [Tasks] decode on all cores, and [Source.Early] lets that begin before the range's turn.
//   - textio.Page prints records on all cores.
//   - [RunDecoder] hands over many records at once.
//
// Bad records and changed settings:
//
//   - [Source.Reject] calls the format's Reject field with a bad record, which a sink can store as a dead letter.
//   - [Layout.Strict] lets a user turn on such a setting after a read has failed, and resume.
//   - [Layout.Formerly] and [Source.Former] keep stored checkpoints valid when a release changes which records there
//     are.
//   - [Source.TooLong] and [RaiseMemory] make the error for a record or a buffer that the budget does not allow.
type Format[T any] interface {
	// Layout says how an object is to be read, from its first [HeadSize] bytes.
	// It does no I/O. The planner, which knows only names, passes a nil head.
	Layout(o Object, head []byte) Layout

	// Open returns a decoder for the records that src owns. It is not called for an empty object. In a read in order,
	// Open may run on a spare core while earlier ranges are read, even for a range that is never read in the end; see
	// [Source.Early].
	Open(src *Source) (Decoder[T], error)
}

// A Layout says how a [Format] reads one object: whether the object can be split, what to fetch, and which settings
// apply.
//
// A format that wraps another must start from the inner format's layout, and change only the fields that it needs to.
// A new Layout would lose the inner format's settings and checks.
type Layout struct {
	// Access says whether the object can be split, and which of its bytes to fetch ahead.
	Access Access

	// Settings names the format and each setting that changes which records there are, such as a delimiter. A
	// checkpoint that was made under other Settings is refused with [ErrBadSplit], so keep this text the same from
	// release to release.
	Settings string
	// Formerly lists the texts that Settings had in earlier releases, so that checkpoints from those releases still
	// open. [Source.Former] tells the decoder which text applies.
	Formerly []string

	// Strict lets a failed read resume after the user turns on an option that tolerates the error, such as Reject.
	// Each key is a part of Settings with the option on, and its values are the same part with the option off:
	// {"lines reject": {"lines"}}.
	Strict map[string][]string
	// Lends says that a record is valid only until the next is read. Otherwise records are the caller's to keep,
	// which package formattest checks. A wrapper inherits Lends from the inner layout. If the wrapper copies the
	// records, clear Lends, or test the wrapper with formattest.CheckKept.
	Lends bool

	// Examine, if set, confirms that an object is Splittable where the head is too short to tell. It runs once before
	// the ranges of an object that was cut, may read from the top of the object, and returns Splittable or Whole.
	Examine func(src *Source) (Access, error)

	// Screen, if set, can leave objects out of the listing, such as index files. It is called for one object after
	// another, but not for an object that is [Object.Named], nor under [Input.Raw]. It returns a test that decides,
	// or nil to keep the object. Tests run in parallel.
	Screen func(s *Screening, o Object) Test

	// Foresee, if set, lets Random and Sparse data be fetched before a range's turn. It returns the groups of spans
	// that the range's decoder will pass to [Source.Scatter]. A value that Foresee loads with [Once], such as a
	// footer, is kept for the decoder too. Foresee gets little memory. If it fails, the decoder is left to meet the
	// same error.
	Foresee func(src *Source) ([][]Span, error)

	// Schema is set by a format whose records have columns. Package tabular sets it for the formats that are built on it.
	Schema Schema

	// Table is set by a format that reads tables, whose metadata names their objects. Its type is tabular.Table.
	Table tablehook.Table[Object, Store]
}

// A Schema lets planning look at the columns of some objects, so that a mistyped name fails before the first record.
// Package tabular sets [Layout.Schema] for the formats that are built on it. Any other format with named columns,
// such as CSV, sets it itself. The flags do nothing without Lacks.
type Schema struct {
	// Lacks looks into an object, and returns an [ErrUnsupported] for each name that the object lacks. For an object
	// with no rows it may return io.EOF. Any other fault is left for the object's reader to meet again.
	//
	// tested are the columns that a condition tests. The listing calls Lacks until it has found each column in some
	// object, and every other object must then have the column too.
	//
	// A format whose records each name their own fields, such as JSON, returns [ErrUnseen] for a name instead. The
	// column is then null in that object. If src.End is 1, such a format looks only at the first records. It may be
	// called again to look at all of them.
	Lacks func(src *Source, tested []string) (lacks map[string]error, _ error)

	// AppliesWhere says that the format's decoders return only the rows that meet [Object.Where]. Without it, a
	// condition on a column is an error. [Selection.Condition] returns the condition, and tabular.NewComparison makes
	// a test of one of its comparisons for a typed column.
	AppliesWhere bool

	// HasOptional says that an object may lack some of the records' fields, as under AllowMissing. Planning calls Lacks
	// with no tested columns until it has found each field in some object, and fails for a field that no object has.
	HasOptional bool

	// IsCompared says that Lacks, called with no tested columns, compares the object's header with the headers of
	// other objects, which it keeps in [Shared]. Planning makes that call for the first few objects, in order, and
	// fails if it returns [ErrUnsupported]. A mismatch is then found even if each reader of a saved plan sees only
	// one object. To compare with the objects of earlier reads, Lacks can keep [Notes].
	IsCompared bool

	// IsUntyped says that values may be text of no type, as the cells of CSV are. Only then does
	// [Object.Where] say which of a condition's values were quoted.
	IsUntyped bool
}

// StricterSettings returns Settings with each combination of the options in Strict turned off. The first result is
// Settings itself, and the last has all the options off.
func (l Layout) StricterSettings() []string {
	all := []string{l.Settings}
	for _, relaxed := range slices.Sorted(maps.Keys(l.Strict)) {
		for _, settings := range all {
			for _, strict := range l.Strict[relaxed] {
				all = append(all, strings.Replace(settings, relaxed, strict, 1))
			}
		}
	}
	return all
}

// A Test decides whether a listed object is read.
type Test func(ctx context.Context) (keep bool, err error)

// Notes carry data from one read to the next, for a [Schema] that compares headers. CSV, for example, keeps digests
// of its headers. Lacks gets the notes from Shared[Notes], and may change them. An incremental job stores them, so
// they must be short, in UTF-8, and readable by later releases.
type Notes []string

// A Screening gives [Layout.Screen] access to the store. All calls in one listing get the same Screening.
type Screening struct {
	// Store retries each call. Its Get is meant for a few bytes.
	Store Store
}

// Head returns up to n bytes from the start of an object.
func (s *Screening) Head(ctx context.Context, o Object, n int64) ([]byte, error) {
	if o.Size == 0 {
		return nil, nil
	}
	body, err := s.Store.Get(ctx, o, 0, min(o.Size, n))
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}

// Access is how an object's bytes are used, and so what is worth fetching ahead.
type Access int

const (
	// Splittable data is read from the start of a range to a little past its end.
	Splittable = Access(prefetch.Splittable)
	// Whole data cannot be split. Anchor every record at 0. The range that starts at 0 reads the whole object, and
	// the other ranges are never opened. A [MidwayDecoder] can still resume in the middle.
	Whole = Access(prefetch.Whole)
	// Random data is read in pieces that the decoder chooses. An object that fits one request is still fetched whole.
	Random = Access(prefetch.Random)
	// Sparse is Random where so little is read that nothing is worth fetching ahead.
	Sparse = Access(prefetch.Sparse)
)

// A Decoder reads the records of one range.
type Decoder[T any] interface {
	// Next stores the next record in *record and returns its anchor. At the end it returns io.EOF, which it should do
	// before it reads a record anchored at or past the range's End. The library drops any record that the range does
	// not own, or that a checkpoint has passed.
	//
	// With any other error, even one that wraps io.EOF, the number is the offset of the fault, or -1. Wrap
	// [ErrCorrupt] for bad data. The library adds the object and the offset.
	Next(record *T) (anchor int64, err error)

	// Close ends any goroutines of the decoder. The source's context is done by then.
	Close() error
}

// A RunDecoder is a [Decoder] that has many records ready at once. The reader then takes them as a slice, without a
// call of Next for each.
type RunDecoder[T any] interface {
	Decoder[T]

	// Run returns the record that Next has just stored, followed by any number of the next records that have the same
	// anchor. The next call of Next continues after the last of them. Until that call the decoder must leave the
	// slice alone, and the caller may change the records. If no more records are ready, Run may return nil.
	Run() []T
}

// KeySize is the most bytes in [Entry.Before].
const KeySize = hint.KeySize

// A MidwayDecoder is a [Decoder] that can resume in the middle of data whose records are all anchored at 0, such as
// gzip. It resumes at an [Entry] that an earlier read has reported. Its checkpoints then carry a [Hint], and
// [Job.Index] can cut its objects. Package textio does most of the work.
//
// A decoder that wraps a MidwayDecoder is replayed from the top unless it has an Enter method too, since it might
// hold records back or depend on earlier records. If it does neither, its Enter is "return m.Enter(inner)". Clear
// m.Skim first if the wrapper looks at the records.
type MidwayDecoder[T any] interface {
	Decoder[T]

	// Enter is called after Open, which always reads the top of the object, and before the first Next. If Enter
	// returns [errors.ErrUnsupported] it must have changed nothing, and it may be called again without From. The
	// built-in decoders return that error if a wrapper's Open has already taken records from them.
	Enter(Midway) error
}

// Midway is the argument of [MidwayDecoder.Enter].
type Midway struct {
	// From, if set, is the entry to resume at. Reader is then positioned at From.Offset.
	From   *Entry
	Reader *RangeReader

	// Mark reports an entry. Call it now and then from within Next, on the same goroutine. The entry must lie after
	// all the records that Next has returned, and before the next record. [Source.EntrySpacing] says how often.
	Mark func(Entry)

	// Skim says that records are only counted, so that Next need not store them.
	Skim bool
}

// Enter passes m on to a decoder, or returns [errors.ErrUnsupported] if that is no [MidwayDecoder].
func (m Midway) Enter(decoder any) error {
	if d, ok := decoder.(interface{ Enter(Midway) error }); ok {
		return d.Enter(m)
	}
	return errors.ErrUnsupported
}

// An Entry is a place between two records from which a decoder can go on.
type Entry struct {
	// Offset is the position in the object of the first stored byte that the decoder needs.
	Offset int64
	// State is whatever the decoder needs to resume. A State of over 40 KiB may not fit a split.
	State []byte
	// Before is the stored bytes that end at Offset. Set it if State holds any of the object's data. The key that
	// encrypts State is then derived from Before as well as from the object's head.
	Before []byte
}
