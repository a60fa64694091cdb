package archive

import (
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/glob"
)

// A container is the part of an archive's reader that depends on the archive's kind.
type container interface {
	// next returns the next member that is chosen, or io.EOF. With an error of a member, the member has its Name.
	next() (inputformat.Member, error)
	close()
}

// members goes through the chosen members of an archive, and has one open at a time.
type members struct {
	container
	src    *inputformat.Source
	codecs codec.Set

	inputformat.Member // at hand
	inner              *inputformat.Source
	done               func(io.Closer) // nil unless the member is open
}

// openMembers is for the members that are anchored from start up to end.
func openMembers(src *inputformat.Source, k kind, codecs codec.Set, globs []string, start, end int64) (*members, error) {
	choice, err := newChoice(globs)
	if err != nil {
		return nil, err
	}
	m := &members{src: src, codecs: codecs}
	if k == isZip {
		m.container, err = openZip(src, choice, start, end)
	} else {
		m.container, err = openTar(src, choice, codecs)
	}
	return m, err
}

// enter opens the next member that is not empty, or returns io.EOF.
func (m *members) enter() (err error) {
	m.Member, err = m.next()
	for err == nil && m.Size == 0 {
		m.Member, err = m.next()
	}
	if err == nil {
		m.inner, m.done, err = m.src.Within(m.Member)
	}
	if err == nil && kindOf(m.codecs, m.inner.Object, m.inner.Head()) != none {
		err = unsupported("this is an archive or a spreadsheet inside an archive")
	}
	if err != nil && err != io.EOF {
		return m.blame(-1, err)
	}
	return err
}

// leave closes the member, with its decoder unless that is nil.
func (m *members) leave(decoder io.Closer) {
	if m.done != nil {
		m.done(decoder)
		m.inner, m.done = nil, nil
	}
}

// blame names the member in an error, which lies at some offset in the member or at -1.
func (m *members) blame(offset int64, err error) error {
	if m.inner != nil {
		if at, isLocated := err.(*inputformat.Error); isLocated && at.URL == m.inner.Object.URL { //nolint:errorlint // a wrapper would be lost
			offset, err = at.Offset, at.Err
		}
		if failure := m.inner.Failure(); failure != nil && !errors.Is(err, failure) { // which the inner format may have mistaken
			offset, err = -1, failure
		}
	}
	switch {
	case m.Name == "":
		return err
	case errors.Is(err, inputformat.ErrUnsupported):
		err = inputformat.Advise(err, inputformat.Remedy{When: "to read only the other members", Field: "Members"})
	}
	if offset > 0 {
		return fmt.Errorf("in the member %.300q, at its offset %d: %w", m.Name, offset, err)
	}
	return fmt.Errorf("in the member %.300q: %w", m.Name, err)
}

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: %s", inputformat.ErrUnsupported, fmt.Sprintf(format, args...))
}

// damaged marks an error of archive/zip, archive/tar or a decompressor, unless it is known to be something else.
func damaged(k kind, err error) error { return (&codec.Codec{Name: string(k)}).Damaged(err) }

// A choice says which members of one archive are read.
type choice struct {
	globs    []string
	patterns glob.State
	seed     maphash.Seed
	chosen   map[uint64]struct{} // the hashes of their names
	first    string              // the first name that was passed over
}

func newChoice(globs []string) (*choice, error) {
	patterns, err := glob.Anywhere(globs)
	if err != nil {
		return nil, fmt.Errorf("the members %q: %w", globs, err)
	}
	return &choice{globs: globs, patterns: patterns, seed: maphash.MakeSeed(), chosen: map[uint64]struct{}{}}, nil
}

// perChosen is about the memory that a choice takes for each member.
const perChosen = 32

// cleanName drops what says nothing of a member: the ./ that tar often begins with, and the backslashes of some tools on Windows.
func cleanName(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	for strings.HasPrefix(name, "./") || strings.HasPrefix(name, "/") {
		name = name[strings.IndexByte(name, '/')+1:]
	}
	return name
}

func isHidden(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part != "." && part != ".." && (strings.HasPrefix(part, ".") || strings.HasPrefix(part, "_")) {
			return true
		}
	}
	return false
}

// wants is asked once for each file. It fails for a name that comes twice, as after tar -r: to read both would repeat records.
func (c *choice) wants(name string) (bool, error) {
	if isHidden(name) && !slices.Contains(c.globs, name) {
		return false, nil
	}
	if len(c.globs) > 0 && !c.patterns.MatchPath(name) {
		c.first = cmp.Or(c.first, name)
		return false, nil
	}
	hash := maphash.String(c.seed, name)
	if _, isRepeated := c.chosen[hash]; isRepeated {
		return false, unsupported("the archive has two members of this name, and one may replace the other")
	}
	c.chosen[hash] = struct{}{}
	return true, nil
}

// checkFound is for the end of the archive. A glob that matches nothing is likelier to be mistyped than meant.
func (c *choice) checkFound() error {
	if len(c.chosen) > 0 || c.first == "" {
		return nil
	}
	return inputformat.Advise(unsupported("no member matches %q; the first is %.300q", c.globs, c.first),
		inputformat.Remedy{When: "to choose others", Field: "Members"}, inputformat.Remedy{When: "to leave the archive out", Field: "Filters"})
}
