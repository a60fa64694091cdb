package incremental

import (
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental/internal/state"
	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/listing"
	"github.com/inputformat/inputformat/internal/runner"
	"github.com/inputformat/inputformat/internal/tablehook"
)

// maxSamples is far more settings than one format has for the names in an input.
const maxSamples = 64

// A source is an input, as far as it decides what the entries of a state mean. Filters that
// choose whole objects are no part of that: what they leave out is just not read yet.
type source struct {
	state.Source
	splitsAfter func(context.Context, runner.Past) iter.Seq2[inputformat.Split, error]
	share       func(inputformat.Object) []inputformat.Range
	layoutOf    func(inputformat.Object, []byte) inputformat.Layout
	conditions  []inputformat.Condition // all that the filters have
	mayChange   bool
	knownPaths  []string // of the input's, as it spells them; an adopted one must match something
}

func otherJob(format string, args ...any) error {
	err := fmt.Errorf("%w: %s", ErrOtherJob, inputformat.Printable(fmt.Sprintf(format, args...)))
	return inputformat.Advise(err, inputformat.Remedy{When: "to go on from it all the same", Field: "Adopt"})
}

func newSource[T any](in *inputformat.Input[T], stored *state.State, adopts bool) (*source, error) {
	s := &source{
		splitsAfter: runner.Input(in).SplitsAfter, share: runner.Input(in).Share, layoutOf: in.Format.Layout,
		conditions: inputformat.All(in.Filters...).Conditions(), mayChange: stored.IsNew() || adopts,
	}
	s.Raw = in.Raw
	if in.Shard.Count > 1 {
		s.Shard = state.Shard{Index: in.Shard.Index, Count: in.Shard.Count, SplitSize: runner.Input(in).SplitSize()}
	}
	for _, path := range in.Paths {
		url, err := listing.Absolute(path)
		if err != nil {
			return nil, err
		}
		root := inputformat.Printable(listing.TableRoot(url))
		s.Paths = append(s.Paths, root)
		if slices.Contains(stored.Contents().Source.Paths, root) {
			s.knownPaths = append(s.knownPaths, path)
		}
	}
	slices.Sort(s.Paths)
	s.Paths = slices.Compact(s.Paths)
	if stored.IsNew() {
		return s, nil
	}
	if was := stored.Contents().Source.Shard; was != s.Shard { // adopting is no remedy, since an entry does not say which ranges were read
		return nil, fmt.Errorf("%w: it reads %s, and not %s; give each shard a state of its own", ErrOtherJob, describeShard(was), describeShard(s.Shard))
	}
	err := s.takeOver(stored.Contents().Source)
	if adopts {
		return s, nil
	}
	return s, err
}

// takeOver keeps what still holds of a state's source, and returns the first difference.
func (s *source) takeOver(was state.Source) (err error) {
	s.HasFiles, s.HasChanges, s.Directories, s.Notes = was.HasFiles, was.HasChanges, was.Directories, was.Notes
	for _, c := range was.Conditions {
		isSame := func(now inputformat.Condition) bool {
			return reflect.DeepEqual(now, c) || !was.KnowsQuotes && reflect.DeepEqual(expr.Unquoted(now), c)
		}
		if i := slices.IndexFunc(s.conditions, isSame); i >= 0 {
			s.addCondition(s.conditions[i])
		} else {
			err = otherJob("its rows were chosen by %s, and the others of those objects would be missed", describe(c))
		}
	}
	for _, sample := range was.Formats {
		now := s.layoutFor(sample)
		if !slices.Contains(now.StricterSettings(), sample.Settings) && !slices.Contains(now.Formerly, sample.Settings) {
			err = otherJob("it read %s as {%s}, and this format would as {%s}", sample.URL, sample.Settings, now.Settings)
			s.Notes = nil
		}
		sample.Settings = strictest(now)
		s.Formats = append(s.Formats, sample)
	}
	switch {
	case !slices.Equal(was.Paths, s.Paths):
		err = otherJob("its input is %s, and not %s", describePaths(was.Paths), describePaths(s.Paths))
	case was.Raw != s.Raw:
		err = otherJob("only one of the two takes files as they lie")
	}
	return err
}

// strictest returns the settings that a state keeps. Those that only go on past an error may change from run to run.
func strictest(l inputformat.Layout) string {
	all := l.StricterSettings()
	return all[len(all)-1]
}

func (s *source) layoutFor(sample state.Sample) inputformat.Layout {
	return s.layoutOf(inputformat.Object{URL: sample.URL, Table: tablehook.Part{Format: sample.Table}}, nil)
}

// noteFormat takes in how a range was read.
func (s *source) noteFormat(r inputformat.Range) {
	sample := state.Sample{URL: strings.ToValidUTF8(r.URL, "?"), Table: r.Table.Format}
	sample.Settings = strictest(s.layoutFor(sample))
	isAlike := func(other state.Sample) bool { return other.Settings == sample.Settings && other.Table == sample.Table }
	if len(s.Formats) < maxSamples && !slices.ContainsFunc(s.Formats, isAlike) {
		s.Formats = append(s.Formats, sample)
	}
}

// errKindChanged has no remedy, since a table may have moved its rows to other files.
var errKindChanged = fmt.Errorf("%w: one of the two reads this path as a table, and the other as plain files; start with another state", ErrOtherJob)

// noteTable takes in that a path is a table.
func (s *source) noteTable(root string) error {
	if slices.Contains(s.Directories, inputformat.Printable(root)) {
		return errKindChanged
	}
	// Here a condition also rules out whole files, of which a mark keeps no note.
	return s.chooseRows(func(string) bool { return true })
}

// noteFile takes in an object that is no part of a table.
func (s *source) noteFile(o inputformat.Object, tables map[string]tablehook.Position) error {
	s.HasFiles = true
	for _, dir := range o.Dirs() {
		root := strings.TrimSuffix(dir, "/")
		if _, isTable := tables[root]; isTable {
			return errKindChanged
		}
		root = inputformat.Printable(root)
		_, isPath := slices.BinarySearch(s.Paths, root)
		if i, isNoted := slices.BinarySearch(s.Directories, root); isPath && !isNoted {
			s.Directories = slices.Concat(s.Directories[:i], []string{root}, s.Directories[i:]) // a commit may be reading the old one
		}
	}
	return nil
}

// note takes in how a range is to be read.
func (s *source) note(r inputformat.Range, tables map[string]tablehook.Position) error {
	s.HasChanges = s.HasChanges || r.Table.Change != ""
	if r.Table.Format == "" {
		if err := s.noteFile(r.Object(), tables); err != nil {
			return err
		}
	}
	if r.Where == "" || len(s.Conditions) == len(s.conditions) {
		return nil
	}
	rows, err := r.Where.Condition()
	if err != nil {
		return err
	}
	return s.chooseRows(func(column string) bool { return slices.Contains(rows.Columns(), column) })
}

// chooseRows takes in that the conditions on some columns are left to the rows of an object.
func (s *source) chooseRows(isLeft func(column string) bool) error {
	for _, c := range s.conditions {
		if has(s.Conditions, c) || !slices.ContainsFunc(c.Columns(), isLeft) {
			continue
		}
		if !s.mayChange {
			return otherJob("its rows were not chosen by %s, and a later run could not find those which that leaves out", describe(c))
		}
		s.addCondition(c)
	}
	return nil
}

func (s *source) addCondition(c inputformat.Condition) {
	s.Conditions, s.KnowsQuotes = append(s.Conditions, c), true
}

func has(all []inputformat.Condition, c inputformat.Condition) bool {
	return slices.ContainsFunc(all, func(other inputformat.Condition) bool { return reflect.DeepEqual(c, other) })
}

func describe(c inputformat.Condition) string { return fmt.Sprintf("%.200s", c) }

func describePaths(paths []string) string {
	if len(paths) == 0 {
		return "a manifest"
	}
	return fmt.Sprintf("%.500s", strings.Join(paths, " "))
}

func describeShard(s state.Shard) string {
	if s.Count == 0 {
		return "the whole input"
	}
	return fmt.Sprintf("shard %d/%d in splits of %d bytes", s.Index, s.Count, s.SplitSize)
}
