package inputformat

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
)

// A Split is a unit of work that any process can read: the records of its
// ranges, in order. A checkpoint is a split too, of the work that is left.
//
// Its JSON form is stable and holds no secret. docs/splits.md describes it.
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
	// Table, if set, is what a table says of the object.
	Table TablePart `json:"table,omitzero"`

	// Delivered is how many of the records anchored at Start were delivered already.
	Delivered int64 `json:"skip,omitempty"`
	// Until, if set, ends the range after so many of the records anchored at Start.
	Until int64 `json:"until,omitempty"`
	// Fingerprint is a digest of the [Layout.Settings] that counted them.
	Fingerprint string `json:"settings,omitempty"`
	// Layout, in a rest, is a digest of the layout under which another part of the
	// object was read. Under any other, the parts would not fit together.
	Layout string `json:"layout,omitempty"`

	Hint Hint `json:"hint,omitzero"`
	// Notified says that an event told of this version, so that another will of any that replaces it.
	Notified bool `json:"notified,omitempty"`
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

// length is the range's part of [Split.Len].
func (r Range) length() int64 {
	if r.Hint == (Hint{}) {
		return r.End - r.Start
	}
	_, end := r.hinted()
	return r.lengthBefore(end)
}

// lengthBefore is the part of that which lies before an offset, for the range that reads
// Whole data. Its length stands for all of the object, wherever the plan has cut that.
func (r Range) lengthBefore(offset int64) int64 {
	start, end := r.hinted()
	share := float64(r.End-r.Start) / float64(max(r.Size, 1))
	return int64(share * float64(clamp(offset, start, end)-start))
}

// Len returns the number of stored bytes in the split's ranges, less those that a [Hint] spares.
func (s Split) Len() (n int64) {
	for _, r := range s.Ranges {
		n += r.length()
	}
	return n
}

// Empty reports that the split holds no work.
func (s Split) Empty() bool { return len(s.Ranges) == 0 }

// ID returns a name that depends only on the work in the split, and stays the
// same from release to release. Output named by it is overwritten, not
// repeated, when the same split is read again. A new plan has other splits if
// the objects have changed; docs/reruns.md says how to run a job again.
func (s Split) ID() string {
	var work strings.Builder
	for _, r := range s.Ranges {
		fmt.Fprintf(&work, "%q %q %q %d %d %d%s\n", r.URL, strings.Trim(r.ETag, `"`), r.VersionID, r.Start, r.End, r.Delivered, r.Where)
		if r.Until > 0 {
			fmt.Fprintf(&work, "until %d\n", r.Until)
		}
		if r.Table.isSet() {
			fmt.Fprintf(&work, "table %q %q %q\n", r.Table.Format, r.Table.Shared, r.Table.Own)
		}
	}
	return digest(work.String(), 16)
}

func digest(s string, size int) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:size])
}

// fingerprint and stamp are what a range's Fingerprint and Layout hold. former is
// the one of l.Formerly under which its records are counted, if any.
func fingerprint(l Layout, former string) string { return digest(cmp.Or(former, l.Settings), 8) }
func stamp(l Layout, former string) string {
	return digest(fmt.Sprint(l.Access == Whole, " ", l.Settings, former), 8)
}

// A counting is the settings under which a range's checkpoint has counted records, if they are not the present ones.
type counting struct {
	former string // one of [Layout.Formerly]
	strict string // one of [Layout.StricterSettings]
}

// check refuses a range that was left under other settings than the present ones, unless it
// can go on from those. access is the layout's, once the object has been examined.
func (r Range) check(l Layout, access Access) (counting, error) {
	if err := r.checkTable(l); err != nil {
		return counting{}, err
	}
	if r.Where != "" && l.Testable == nil {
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

// stamp sets the Layout of each range whose object has a stamp. A checkpoint's is
// set only by the reader that makes it.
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
