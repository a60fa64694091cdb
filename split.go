package inputformat

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/inputformat/inputformat/internal/atomicfile"
	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/hint"
	"github.com/inputformat/inputformat/internal/tablehook"
)

// A Split is a unit of work that any process can read: the records of its
// ranges, in order. A checkpoint is a split too, of the work that is left.
//
// Its JSON form is stable and holds no secret. docs/reference/stored.md describes it.
type Split struct {
	Ranges []Range
}

// A Range owns the records of one object that are anchored in [Start, End).
type Range struct {
	URL       string `json:"url"`
	Size      int64  `json:"size"`
	ETag      string `json:"etag"`
	VersionID string `json:"versionId,omitempty"`
	Start     int64  `json:"start"`
	End       int64  `json:"end"`
	// Where, if set, is a condition that the range's rows must meet.
	Where Selection `json:"where,omitempty"`
	// Table, if set, has the schema, partition values and deletes that a table gives the object.
	Table tablehook.Part `json:"table,omitzero"`

	// Delivered is how many of the records anchored at Start were delivered already.
	Delivered int64 `json:"skip,omitempty"`
	// Until, if set, ends the range after that many of the records anchored at Start.
	Until int64 `json:"until,omitempty"`
	// Fingerprint is a digest of the [Layout.Settings] under which Delivered and Until were counted.
	Fingerprint string `json:"settings,omitempty"`
	// Layout, in a rest, is a digest of the layout under which another part of the object was read. Under a different
	// layout the parts could lose or repeat records, so the range is refused.
	Layout string `json:"layout,omitempty"`

	// Hint, if set, lets a range of [Whole] data start near its first record, instead of replaying from the top.
	Hint       Hint `json:"hint,omitzero"`
	isNotified bool // see [privilege.Root]
}

// Range returns a range of the object.
func (o Object) Range(start, end int64) Range {
	return Range{URL: o.URL, Size: o.Size, ETag: o.ETag, VersionID: o.VersionID, Start: start, End: end, Where: o.Where, Table: o.Table}
}

// Object returns the object that the range lies in.
func (r Range) Object() Object {
	return Object{URL: r.URL, Size: r.Size, ETag: r.ETag, VersionID: r.VersionID, Where: r.Where, Table: r.Table}
}

// isWhole reports that the range is all of its object.
func (r Range) isWhole() bool { return r.Start == 0 && r.End == r.Size }

// isCounted reports that a count of records bounds the range.
func (r Range) isCounted() bool { return r.Delivered > 0 || r.Until > 0 }

// isSpent reports that all of the records which the range counts were delivered.
func (r Range) isSpent() bool { return r.Until > 0 && r.Delivered == r.Until }

func (r Range) isEmpty() bool { return r.Start == r.End || r.isSpent() }

// A Hint is an encrypted restart point: a place in data such as gzip, with the state that a decoder needs to resume
// there. Only someone who has the object's bytes can decrypt it. A reader ignores a hint that is damaged, or was made
// for another object, version or format settings, and replays from the top. So a zero Hint only makes a read slower.
type Hint = hint.Hint

// isHinted reports that the range's hint names a place to begin at.
func (r Range) isHinted() bool { return r.Start == 0 && r.Hint.IsUsable(r.Size) }

// hinted returns the stored bytes that hold the records of a range of Whole data.
func (r Range) hinted() (start, end int64) {
	end = r.Size
	if r.isHinted() {
		start = r.Hint.Start
	}
	if r.Until > 0 && r.Hint.End > start {
		end = min(r.Hint.End, end)
	}
	return start, end
}

// length is the range's part of [Split.Len].
func (r Range) length() int64 {
	if r.Hint == (Hint{}) {
		return r.End - r.Start
	}
	_, end := r.hinted()
	return r.lengthBefore(end)
}

// lengthBefore returns the part of length that lies before an offset, for the range that reads Whole data. That range
// reads the whole object even if the plan has cut it shorter, so the offset is scaled to the range's length.
func (r Range) lengthBefore(offset int64) int64 {
	start, end := r.hinted()
	share := float64(r.End-r.Start) / float64(max(r.Size, 1))
	return int64(share * float64(clamp(offset, start, end)-start))
}

// Len returns the number of stored bytes in the split's ranges, less the bytes that a hint lets the reader skip.
func (s Split) Len() (n int64) {
	for _, r := range s.Ranges {
		n += r.length()
	}
	return n
}

// Empty reports that the split holds no work.
func (s Split) Empty() bool { return len(s.Ranges) == 0 }

// ID returns a name that depends only on the work in the split, and stays the same from release to release. If you
// name an output by it, reading the same split again overwrites the output instead of repeating it. A new plan has
// other splits if the objects have changed; sink.Mirror deals with that.
func (s Split) ID() string {
	var work strings.Builder
	for _, r := range s.Ranges {
		fmt.Fprintf(&work, "%q %q %q %d %d %d%s\n", r.URL, strings.Trim(r.ETag, `"`), r.VersionID, r.Start, r.End, r.Delivered, r.Where)
		if r.Until > 0 {
			fmt.Fprintf(&work, "until %d\n", r.Until)
		}
		if r.Table.IsSet() {
			fmt.Fprintf(&work, "table %q %q %q\n", r.Table.Format, r.Table.Shared, r.Table.Own)
		}
		if r.Table.Change != "" {
			fmt.Fprintf(&work, "change %q\n", r.Table.Change)
		}
	}
	return digest(work.String(), 16)
}

func digest(s string, size int) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:size])
}

// fingerprint and stamp compute Range.Fingerprint and Range.Layout. former is the entry of l.Formerly under which the
// range's records are counted, or "".
func fingerprint(l Layout, former string) string { return digest(cmp.Or(former, l.Settings), 8) }
func stamp(l Layout, former string) string {
	return digest(fmt.Sprint(l.Access == Whole, " ", l.Settings, former), 8)
}

// A counting is the settings under which a range's checkpoint has counted records, if they are not the present ones.
type counting struct {
	former string // one of [Layout.Formerly]
	strict string // one of [Layout.StricterSettings]
}

// check fails for a range that was left under other settings, unless the layout lists those as former or stricter
// settings. access is the object's Access after any [Layout.Examine].
func (r Range) check(l Layout, access Access) (counting, error) {
	if r.Table.IsSet() && l.Table.List == nil {
		return counting{}, fmt.Errorf("%w: this range is part of a table, and the format does not read that; read it with the format that planned it (%s)", ErrBadSplit, Printable(r.Table.Format))
	}
	if r.Where != "" && (l.Schema.Lacks == nil || !l.Schema.AppliesWhere) {
		return counting{}, ErrUntestable
	}
	isCheckpoint := r.isCounted()
	ownsNothing := isCheckpoint && r.Start > 0 && access == Whole
	fits := func(settings, former string) bool {
		then := Layout{Access: l.Access, Settings: settings}
		return !ownsNothing && (r.Layout == "" || r.Layout == stamp(then, former)) && (!isCheckpoint || r.Fingerprint == fingerprint(then, former))
	}
	if fits(l.Settings, "") {
		return counting{}, nil
	}
	for _, strict := range l.StricterSettings()[1:] {
		if r.Until == 0 && fits(strict, "") { // an index has also counted the records that are still to come
			return counting{strict: strict}, nil
		}
	}
	for _, former := range l.Formerly {
		if fits(l.Settings, former) {
			return counting{former: former}, nil
		}
	}
	return counting{}, fmt.Errorf("%w: this rest was made under other settings than the present ones (%s), which would lose or repeat records; "+
		"use the settings of the read that left it, or read this object again from its start", ErrBadSplit, l.Settings)
}

// stamp sets Range.Layout in each range whose object has a stamp. It leaves checkpoints alone: their reader stamps
// them.
func (s Split) stamp(stampOf func(Object) string) {
	for i, r := range s.Ranges {
		if r.Layout == "" && !r.isCounted() {
			s.Ranges[i].Layout = stampOf(r.Object())
		}
	}
}

func (s Split) validate() error {
	for _, r := range s.Ranges {
		var fault string
		switch {
		case r.URL == "":
			return fmt.Errorf("%w: a range has no url", ErrBadSplit)
		case r.Start < 0 || r.Start > r.End || r.End > r.Size:
			fault = fmt.Sprintf("range [%d, %d) does not fit an object of %d bytes", r.Start, r.End, r.Size)
		case r.Delivered < 0 || r.Delivered > 0 && r.Fingerprint == "":
			fault = "skip must be a count, and come with settings"
		case r.Until != 0 && (r.Until < r.Delivered || r.Fingerprint == ""):
			fault = "until must be a count of at least skip, and come with settings"
		default:
			continue
		}
		return locate(r.URL, -1, fmt.Errorf("%w: %s", ErrBadSplit, fault))
	}
	return nil
}

// A split has the lowest version that is enough for it, so that an older reader refuses only what it would misread.
const (
	plainVersion     = 1
	selectiveVersion = 2 // a condition, a table, or an end within an anchor
	strictVersion    = 3 // LIKE, IS NULL, a quoted value, a table's changes or its files of ORC. From here on, a range's unknown field is refused.
)

// wireRange is a range in a split's JSON.
type wireRange struct {
	Range
	Notified bool `json:"notified,omitempty"`
}

// MarshalJSON writes the split in its stable form.
func (s Split) MarshalJSON() ([]byte, error) {
	version, ranges := plainVersion, []wireRange{}
	var before Range
	for _, r := range s.Ranges {
		if r.Until > 0 || r.Table.IsSet() {
			version = max(version, selectiveVersion)
		}
		if r.Table.Change != "" || r.Table.Need != "" {
			version = strictVersion
		}
		if r.Where != before.Where {
			version = max(version, r.Where.version())
		}
		ranges, before = append(ranges, wireRange{r.after(before), r.isNotified}), r
		if !utf8.ValidString(r.URL) {
			return nil, locate(r.URL, -1, errors.New("JSON cannot hold a name that is not UTF-8"))
		}
	}
	return json.Marshal(struct {
		Version int         `json:"version"`
		Ranges  []wireRange `json:"ranges"`
	}{version, ranges})
}

// version returns the lowest version of a split that can carry the selection.
func (s Selection) version() int {
	if s == "" {
		return plainVersion
	}
	if c, err := s.Condition(); err != nil || expr.HasNewOperator(c) || expr.HasQuotes(c) {
		return strictVersion
	}
	return selectiveVersion
}

// sameAsBefore stands in JSON for the Table.Shared of the previous range, which saves repeating a schema.
const sameAsBefore = "="

// after returns the range as it is written after another.
func (r Range) after(before Range) Range {
	if r.Table.Shared != "" && r.Table.Shared == before.Table.Shared {
		r.Table.Shared = sameAsBefore
	}
	return r
}

// UnmarshalJSON refuses, with [ErrBadSplit], a split that is malformed or of an
// unknown version.
func (s *Split) UnmarshalJSON(data []byte) error {
	var wire struct {
		Version *int `json:"version"`
		Ranges  []struct {
			wireRange
			// A bound that is left out must not pass for zero.
			Size  *int64 `json:"size"`
			Start *int64 `json:"start"`
			End   *int64 `json:"end"`
		} `json:"ranges"`
	}
	err := json.Unmarshal(data, &wire)
	if err == nil && wire.Version != nil && *wire.Version == strictVersion {
		err = refuseUnknownFields(data)
	}
	switch {
	case wire.Version != nil && (*wire.Version < 0 || *wire.Version > strictVersion):
		return fmt.Errorf("%w: it has version %d, and this release reads versions up to %d", ErrBadSplit, *wire.Version, strictVersion)
	case errors.Is(err, ErrBadSplit):
		return err
	case err != nil:
		return fmt.Errorf("%w: %w", ErrBadSplit, err)
	case wire.Version == nil || *wire.Version == 0 || wire.Ranges == nil:
		return fmt.Errorf("%w: it needs a version and ranges", ErrBadSplit)
	}
	s.Ranges = nil
	for _, r := range wire.Ranges {
		if r.Size == nil || r.Start == nil || r.End == nil {
			return fmt.Errorf("%w: each range needs a size, a start and an end", ErrBadSplit)
		}
		r.Range.Size, r.Range.Start, r.Range.End, r.isNotified = *r.Size, *r.Start, *r.End, r.Notified
		if r.Table.Shared == sameAsBefore && len(s.Ranges) > 0 {
			r.Table.Shared = s.Ranges[len(s.Ranges)-1].Table.Shared
		}
		s.Ranges = append(s.Ranges, r.Range)
	}
	return s.validate()
}

// refuseUnknownFields fails if a range has an unknown field outside its hint. A hint is safe to ignore; other fields
// may not be.
func refuseUnknownFields(split []byte) error {
	var outer struct{ Ranges json.RawMessage }
	if json.Unmarshal(split, &outer) != nil || outer.Ranges == nil {
		return nil
	}
	var ranges []struct {
		wireRange
		Hint json.RawMessage `json:"hint"`
	}
	decoder := json.NewDecoder(bytes.NewReader(outer.Ranges))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&ranges); err != nil {
		return fmt.Errorf("it may need a later release: %w", err)
	}
	return nil
}

// ReadSplits yields the splits that [WriteSplits] has written. Malformed JSON ends the sequence with [ErrBadSplit].
func ReadSplits(r io.Reader) iter.Seq2[Split, error] {
	return func(yield func(Split, error) bool) {
		for decoder, n := json.NewDecoder(r), 1; ; n++ {
			var s Split
			err := decoder.Decode(&s)
			if err == io.EOF {
				return
			}
			if errors.As(err, new(*json.SyntaxError)) || errors.Is(err, io.ErrUnexpectedEOF) {
				err = fmt.Errorf("%w: %w", ErrBadSplit, err)
			}
			if err != nil {
				yield(Split{}, fmt.Errorf("split %d: %w", n, err))
				return
			}
			if !yield(s, nil) {
				return
			}
		}
	}
}

// WriteSplits writes splits as JSON Lines. It stops at the first error, of the sequence or of w, and returns it.
func WriteSplits(w io.Writer, splits iter.Seq2[Split, error]) error {
	encoder := json.NewEncoder(w)
	for s, err := range splits {
		if err == nil {
			err = encoder.Encode(s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// SaveSplits writes splits to a file, as [WriteSplits] does. It replaces the
// file all at once or, after any error or a crash, not at all.
func SaveSplits(path string, splits iter.Seq2[Split, error]) error {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s: splits replace a regular file, and this is not one", Printable(path))
	}
	return atomicfile.Write(path, func(w io.Writer) error { return WriteSplits(w, splits) })
}
