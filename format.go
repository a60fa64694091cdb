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

// A Format turns bytes into records. It must be safe for concurrent use.
// docs/your-own-format.md is a guide to writing one, and package formattest
// checks one against the rule of ownership.
type Format[T any] interface {
	// Layout says how an object is to be read, from its first [HeadSize] bytes.
	// It does no I/O. The planner, which knows only names, passes a nil head.
	Layout(o Object, head []byte) Layout

	// Open returns a decoder for the records that src owns. It is not called
	// for an empty object. In a read in order it may run on a spare core, while earlier
	// ranges are read, and also for a range whose turn never comes; see [Source.Early].
	Open(src *Source) (Decoder[T], error)
}

// A Layout is what a [Format] makes of an object. A format that wraps another
// starts from that one's layout, and so keeps all that it asks for.
type Layout struct {
	Access Access

	// Settings names the format and each setting that changes which records
	// there are. A rest is refused under other settings than made it, so keep this
	// text the same from release to release.
	Settings string
	// Formerly is what Settings was before it had to change, so that the
	// checkpoints from that time still open. [Source.Former] tells their decoders.
	Formerly []string

	// Strict lets the rest or state of a failed read go on once an option, such as Reject, relaxes the error.
	// It maps the format's Settings with that option to its Settings without: {"lines reject": {"lines"}}.
	Strict map[string][]string
	// Lends says that a record is valid only until the next is read. Otherwise
	// records are the caller's to keep, which package formattest checks.
	Lends bool

	// Examine is for Splittable data whose head cannot show that it is. It runs
	// once before the ranges of an object that was cut, may read the top of the
	// object, and returns Splittable or Whole.
	Examine func(src *Source) (Access, error)

	// Screen has a say in the listing, for instance to drop index files. It is
	// called for one object after another, except those that are [Object.Named] and
	// under [Input.Raw]. It returns the test that decides, or nil to keep the object.
	// Tests run in parallel.
	Screen func(s *Screening, o Object) Test

	// Foresee is for Random and Sparse data. It runs before a range's turn, and returns
	// the groups that the range's decoder is to give to [Source.Scatter], so that they are
	// fetched by then. So is what it loads with [Once]. It gets little memory, and its
	// error is left for the decoder to meet again.
	Foresee func(src *Source) ([][]Span, error)

	// Schema is set by a format whose records have columns. Package tabular sets it for the formats that are built on it.
	Schema Schema

	// Table is set by a format that reads tables, whose metadata names their objects. Its type is tabular.Table.
	Table tablehook.Table[Object, Store]
}

// A Schema lets planning look at the columns of some objects, so that a mistyped name fails before the first
// record. Its flags say what Lacks is asked, and do nothing without Lacks.
type Schema struct {
	// Lacks returns an [ErrUnsupported] for each name that an object lacks. For an object with no rows it may return io.EOF.
	// Any other fault is left for the object's reader to meet again.
	//
	// tested are the columns of a condition. The listing asks until some object has each, and the other objects must
	// then have it too. A format whose records each name their own fields returns [ErrUnseen] instead, and the
	// column is then null in that object. If src.End is 1, it looks only at the first records, and may be asked again about all.
	Lacks func(src *Source, tested []string) (lacks map[string]error, _ error)

	// AppliesWhere says that the format's decoders return only the rows that meet [Object.Where]. Without it, a condition
	// on a column is an error.
	AppliesWhere bool

	// HasOptional says that an object may lack some of the records' fields, as under AllowMissing. Planning calls Lacks
	// with no tested columns until it has found each field in some object, and fails for a field that no object has.
	HasOptional bool

	// IsCompared says that Lacks, with no tested columns, holds the object's header against the others by way of [Shared].
	// Planning calls it for the first few objects, in order, and fails if it returns [ErrUnsupported]. So that error comes
	// even if each reader of a saved plan sees only one object. For objects that come one at a time, it can keep [Notes].
	IsCompared bool

	// IsUntyped says that values may be text of no type, as the cells of CSV are. Only then does
	// [Object.Where] say which of a condition's values were quoted.
	IsUntyped bool
}

// StricterSettings returns what Settings is without each choice of the settings in Strict. The
// first is Settings itself, and the last has none of them.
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

// Notes are what a [Schema] that compares headers remembers of earlier reads. Its Lacks finds them as Shared[Notes], and may
// change them. An incremental job stores them, so they must be short, in UTF-8, and readable by later releases.
type Notes []string

// A Screening is what the calls of [Layout.Screen] in one listing share.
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
	// Whole data cannot be entered in the middle. The range at 0 reads all of it, and
	// the others are never opened. See [MidwayDecoder] for a way in all the same.
	Whole = Access(prefetch.Whole)
	// Random data is read in pieces that the decoder chooses. An object that fits
	// one request is fetched whole all the same.
	Random = Access(prefetch.Random)
	// Sparse is Random where so little is read that nothing is worth fetching ahead.
	Sparse = Access(prefetch.Sparse)
)

// A Decoder reads the records of one range.
type Decoder[T any] interface {
	// Next stores the next record in *record and returns its anchor. At the end
	// it returns io.EOF, which it should do before it reads a record anchored at
	// or past the range's End. Records outside the range are dropped for it.
	//
	// With any other error, even one that wraps io.EOF, the number is the offset
	// of the fault, or -1.
	Next(record *T) (anchor int64, err error)

	// Close ends any goroutines of the decoder. The source's context is done by then.
	Close() error
}

// A RunDecoder is a [Decoder] that has many records ready at once. The reader then
// takes those without a call for each.
type RunDecoder[T any] interface {
	Decoder[T]

	// Run returns the record that Next has just stored, and after it any number of
	// those that follow and have the same anchor. Next goes on after the last of them.
	// The decoder must leave the slice alone until then, and its caller may change the records.
	// If no more are ready, the slice may be nil.
	Run() []T
}

// KeySize is the most bytes in [Entry.Before].
const KeySize = hint.KeySize

// A MidwayDecoder is a [Decoder] of data whose records are all anchored at 0, and that can
// be entered midway all the same, at places that an earlier read has noted. Its checkpoints
// then carry a hint, and [Job.Index] can cut its objects. Package textio does most of the work.
//
// A decoder that wraps another is not one unless it says so, since it might hold records back
// or depend on earlier ones. If it does neither, it passes the call on with [Midway.Enter].
type MidwayDecoder[T any] interface {
	Decoder[T]

	// Enter comes between Open, which reads the top of the object as ever, and the first Next.
	// If it returns [errors.ErrUnsupported] it must have changed nothing, and it may
	// be called again without From. Ours do so if another format's Open has taken records from them.
	Enter(Midway) error
}

// Midway is what a reader asks of a [MidwayDecoder].
type Midway struct {
	// From, if set, is where to go on. Reader then stands at its Offset.
	From   *Entry
	Reader *RangeReader

	// Mark is to be called now and then from within Next, on its goroutine, with an entry
	// that lies after all the records so far and before any other. [Source.EntrySpacing] says how often.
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
	// Offset is that of the first stored byte that is needed.
	Offset int64
	// State is the decoder's own. One of over 40 KiB may not fit a split.
	State []byte
	// Before is the stored bytes that end at Offset. Set it if State holds any of the
	// object's data: it joins the head in the key that seals State.
	Before []byte
}
