package iceberg

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/tabular"
)

// storedEntry is a record of a manifest. F is the fields of its file that are to be decoded.
type storedEntry[F any] struct {
	Status int
	// SnapshotID and Sequence are mostly null, and then those of the manifest.
	SnapshotID *int64 `avro:"snapshot_id"`
	// Version 1 lacks Sequence. A directory such as sequence_number=5/ then fills it, with a string, which does not count.
	Sequence any `avro:"sequence_number,allowmissing"`
	File     F   `avro:"data_file"`
}

// The Status of an entry, as of the snapshot that wrote its manifest.
const (
	existing = iota
	added
	deleted
)

// storedFile is a file of data or of deletes.
type storedFile struct {
	Content   int         `avro:"content,allowmissing"`
	Path      string      `avro:"file_path"`
	Format    string      `avro:"file_format"`
	Partition tabular.Row `avro:"partition,allowmissing"`
	Rows      int64       `avro:"record_count"`
	Size      int64       `avro:"file_size_in_bytes"`
	Key       []byte      `avro:"key_metadata,allowmissing"`

	// Only deletes have these.
	EqualityIDs  []int  `avro:"equality_ids,allowmissing"`
	DataFile     string `avro:"referenced_data_file,allowmissing"`
	VectorOffset *int64 `avro:"content_offset,allowmissing"`
	VectorSize   *int64 `avro:"content_size_in_bytes,allowmissing"`
}

// measuredFile adds the statistics, which are most of a manifest.
type measuredFile struct {
	storedFile
	Lower byField[[]byte] `avro:"lower_bounds,allowmissing"`
	Upper byField[[]byte] `avro:"upper_bounds,allowmissing"`
	Nulls byField[*int64] `avro:"null_value_counts,allowmissing"`
}

// byField is how Avro holds a map whose keys are field ids.
type byField[V any] []struct {
	Key   int
	Value V
}

// of returns the value for a field id, or else zero.
func (pairs byField[V]) of(id int) (value V) {
	for _, pair := range pairs {
		if pair.Key == id {
			return pair.Value
		}
	}
	return value
}

// An entry is a live file of a manifest. Its SnapshotID is always set.
type entry struct {
	storedEntry[measuredFile]
	manifest *manifest
	// hasTwin says that the entry before or after it states the same size and rows.
	hasTwin bool
}

type entries = iter.Seq2[inputformat.Located[entry], error]

// entries yields the live files of some manifests. Their statistics are left out unless they are wanted.
func (s *snapshot) entries(ctx context.Context, manifests []*manifest, withStatistics bool) entries {
	format := entryFormat{stored: withoutStatistics, manifests: map[string]*manifest{}}
	if withStatistics {
		format.stored = avro.Structs[storedEntry[measuredFile]]{}
	}
	return func(yield func(inputformat.Located[entry], error) bool) {
		var objects []inputformat.Object
		for _, m := range manifests {
			url, err := s.urlOf(m.Path)
			if err != nil {
				yield(inputformat.Located[entry]{}, err)
				return
			}
			format.manifests[url], objects = m, append(objects, inputformat.Object{URL: url, Size: m.Length, ETag: inputformat.AnyETag})
		}
		for e, err := range table.Read(ctx, s.lake, format, objects...) {
			if !yield(e, malformed("a manifest", err)) {
				return
			}
		}
	}
}

var withoutStatistics = inputformat.Map(avro.Structs[storedEntry[storedFile]]{}, func(from *storedEntry[storedFile], to *storedEntry[measuredFile]) error {
	to.Status, to.SnapshotID, to.Sequence, to.File.storedFile = from.Status, from.SnapshotID, from.Sequence, from.File
	return nil
})

// entryFormat reads manifests, which are thus fetched ahead as any objects are.
type entryFormat struct {
	stored    inputformat.Format[storedEntry[measuredFile]]
	manifests map[string]*manifest // by URL
}

func (entryFormat) Layout(inputformat.Object, []byte) inputformat.Layout {
	return inputformat.Layout{Access: inputformat.Whole, Table: tabular.Table{MayResize: true}}
}

func (f entryFormat) Open(src *inputformat.Source) (inputformat.Decoder[entry], error) {
	stored, err := f.stored.Open(src)
	if err != nil {
		return nil, err
	}
	m := f.manifests[src.Object.URL]
	d := &entryDecoder{Decoder: stored, manifest: m}
	if src.Object.ETag != inputformat.AnyETag { // its length is not the list's: it was rewritten, or cut short
		d.due = max(1, m.liveFiles()+m.Deleted)
	}
	d.next, d.err = d.readLive()
	return d, nil
}

// An entryDecoder reads one entry ahead, to find twins.
type entryDecoder struct {
	inputformat.Decoder[storedEntry[measuredFile]]
	manifest *manifest
	due      int64 // entries that must yet come

	next entry
	err  error // in the place of next
}

func (d *entryDecoder) Next(e *entry) (int64, error) {
	if d.err != nil {
		return -1, d.err
	}
	*e = d.next
	d.next, d.err = d.readLive()
	if d.err == nil && d.next.File.Size == e.File.Size && d.next.File.Rows == e.File.Rows {
		e.hasTwin, d.next.hasTwin = true, true
	}
	return 0, nil
}

// readLive returns the next entry that is not deleted, with what it inherits from its manifest.
func (d *entryDecoder) readLive() (e entry, _ error) {
	m := d.manifest
	for e.Status = deleted; e.Status == deleted; d.due-- {
		_, err := d.Decoder.Next(&e.storedEntry)
		switch {
		case err == io.EOF && d.due > 0:
			return e, fmt.Errorf("%w: it is cut short", inputformat.ErrCorrupt)
		case err != nil:
			return e, err
		case e.Status < existing || e.Status > deleted:
			return e, fmt.Errorf("%w: an entry has the status %d", inputformat.ErrCorrupt, e.Status)
		// The list decides what a manifest holds, and not its own header, which DuckDB has filled in wrongly.
		case e.File.Content < dataContent || e.File.Content > keysContent || min(e.File.Content, 1) != m.Content:
			return e, fmt.Errorf("%w: its list gives it the content %d, and one of its files has %d", inputformat.ErrCorrupt, m.Content, e.File.Content)
		}
	}
	e.manifest, e.SnapshotID = m, cmp.Or(e.SnapshotID, &m.SnapshotID)
	if _, isDirectory := e.Sequence.(string); (e.Sequence == nil || isDirectory) && (e.Status == added || m.Sequence == 0) {
		e.Sequence = m.Sequence
	}
	return e, nil
}

// sequence returns the number that orders a file among the deletes.
func (e *entry) sequence() (int64, error) {
	sequence, isKnown := e.Sequence.(int64)
	if !isKnown {
		return 0, broken("the file %.300q has no sequence number", e.File.Path)
	}
	return sequence, nil
}
