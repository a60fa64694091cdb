package archive

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/internal/fault"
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
		if at, isLocated := err.(*inputformat.Error); isLocated && at.URL == m.inner.Object.URL { //nolint:errorlint // only the outermost error can be replaced
			offset, err = at.Offset, at.Err
		}
		if failure := m.inner.Failure(); failure != nil && !errors.Is(err, failure) { // the inner format may have taken a failed read for bad data
			offset, err = -1, failure
		}
	}
	if m.Name == "" {
		return err
	}
	return inMember(m.Name, offset, err)
}

// inMember is blame for a member that need not be open.
func inMember(name string, offset int64, err error) error {
	if errors.Is(err, inputformat.ErrUnsupported) {
		err = adviseForMember(err)
	}
	if offset > 0 {
		return fmt.Errorf("in the member %.300q, at its offset %d: %w", name, offset, err)
	}
	return fmt.Errorf("in the member %.300q: %w", name, err)
}

// adviseForMember puts Members in the place of the remedies that work only for whole objects.
func adviseForMember(err error) error {
	all := inputformat.Remedies(err)
	kept := slices.DeleteFunc(slices.Clone(all), func(r inputformat.Remedy) bool { return r.Field == "Filters" || r.Field == "Codecs" })
	kept = append(kept, inputformat.Remedy{When: "to read only the other members", Field: "Members"})
	return inputformat.Advise(unadvised{err}, kept...)
}

// unadvised is an error without its remedies. It has no Unwrap, or they would be found again.
type unadvised struct{ err error }

func (u unadvised) Error() string        { return fault.WithoutAdvice(u.err) }
func (u unadvised) Is(target error) bool { return errors.Is(u.err, target) }
func (u unadvised) As(target any) bool   { return errors.As(u.err, target) }

func unsupported(format string, args ...any) error {
	return fmt.Errorf("%w: %s", inputformat.ErrUnsupported, fmt.Sprintf(format, args...))
}

// damaged marks an error of archive/zip, archive/tar or a decompressor, unless it is known to be something else.
func damaged(k kind, err error) error { return (&codec.Codec{Name: string(k)}).Damaged(err) }
