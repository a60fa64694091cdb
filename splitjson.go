package inputformat

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"unicode/utf8"

	"github.com/inputformat/inputformat/internal/atomicfile"
	"github.com/inputformat/inputformat/internal/expr"
)

// A split has the lowest version that is enough for it, so that an older reader refuses only what it would misread.
const (
	plainVersion     = 1
	selectiveVersion = 2 // a condition, a table, or an end within an anchor
	strictVersion    = 3 // LIKE, IS NULL or a quoted value. From here on, a range's unknown field is refused.
)

// MarshalJSON writes the split in its stable form.
func (s Split) MarshalJSON() ([]byte, error) {
	version, ranges := plainVersion, []Range{}
	var before Range
	for _, r := range s.Ranges {
		if r.Until > 0 || r.Table.isSet() {
			version = max(version, selectiveVersion)
		}
		if r.Where != before.Where {
			version = max(version, r.Where.version())
		}
		ranges, before = append(ranges, r.after(before)), r
		if !utf8.ValidString(r.URL) {
			return nil, locate(r.URL, -1, errors.New("JSON cannot hold a name that is not UTF-8"))
		}
	}
	return json.Marshal(struct {
		Version int     `json:"version"`
		Ranges  []Range `json:"ranges"`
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

// sameAsBefore stands in JSON for the Shared of the range before, which saves repeating a schema.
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
			Range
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
		r.Range.Size, r.Range.Start, r.Range.End = *r.Size, *r.Start, *r.End
		if r.Table.Shared == sameAsBefore && len(s.Ranges) > 0 {
			r.Table.Shared = s.Ranges[len(s.Ranges)-1].Table.Shared
		}
		s.Ranges = append(s.Ranges, r.Range)
	}
	return s.validate()
}

// refuseUnknownFields looks at the ranges of a split. Only a hint may be ignored; any other field may be needed.
func refuseUnknownFields(split []byte) error {
	var outer struct{ Ranges json.RawMessage }
	if json.Unmarshal(split, &outer) != nil || outer.Ranges == nil {
		return nil
	}
	var ranges []struct {
		Range
		Hint json.RawMessage `json:"hint"`
	}
	decoder := json.NewDecoder(bytes.NewReader(outer.Ranges))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&ranges); err != nil {
		return fmt.Errorf("it may need a later release: %w", err)
	}
	return nil
}

// ReadSplits yields the splits in a stream of JSON, as [WriteSplits] writes it.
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

// WriteSplits writes splits as JSON Lines.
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
