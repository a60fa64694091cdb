package archive

import (
	"io"
	"maps"

	"github.com/inputformat/inputformat"
)

// A decoder gives the records of one member after another, each at its member's anchor.
type decoder[T any] struct {
	*members
	format  inputformat.Format[T]
	records inputformat.Decoder[T] // of the member at hand, or nil
	runs    inputformat.RunDecoder[T]
}

func (d *decoder[T]) Next(record *T) (int64, error) {
	for {
		if d.records == nil {
			if err := d.openNext(); err != nil {
				return d.Anchor, err
			}
		}
		offset, err := d.records.Next(record)
		if err == nil {
			return d.Anchor, nil
		}
		if err != io.EOF || d.inner.Failure() != nil {
			return d.Anchor, d.blame(offset, err)
		}
		d.leave(d.records)
		d.records, d.runs = nil, nil
	}
}

func (d *decoder[T]) openNext() error {
	if err := d.src.Context().Err(); err != nil {
		return err
	}
	if err := d.enter(); err != nil {
		return err
	}
	if d.inner.Object.Where != "" && !d.format.Layout(d.inner.Object, d.inner.Head()).Schema.AppliesWhere {
		return d.blame(-1, inputformat.ErrUntestable)
	}
	records, err := d.format.Open(d.inner)
	if err != nil {
		return d.blame(-1, err)
	}
	d.records = records
	d.runs, _ = records.(inputformat.RunDecoder[T])
	return nil
}

// Run implements [inputformat.RunDecoder].
func (d *decoder[T]) Run() []T {
	if d.runs == nil {
		return nil
	}
	return d.runs.Run()
}

func (d *decoder[T]) Close() error {
	d.leave(d.records)
	d.close()
	return nil
}

// lacking implements [inputformat.Schema.Lacks]. An archive lacks a column only if all its members lack it,
// so this goes through the members until each column has been found.
func (f Format[T]) lacking(src *inputformat.Source, tested []string) (lacks map[string]error, _ error) {
	k := kindOf(f.Codecs, src.Object, src.Head())
	if k == none {
		return f.Inner.Layout(src.Object, nil).Schema.Lacks(src, tested)
	}
	m, err := openMembers(src, k, f.Codecs, f.Members, 0, src.Object.Size)
	if err != nil {
		return nil, err
	}
	defer m.close()
	for hasRows := false; !hasRows || len(lacks) > 0; {
		found, err := f.lackingInNext(m, tested)
		switch {
		case err == io.EOF && m.Name != "": // a member with no rows
		case err == io.EOF && hasRows:
			return lacks, nil
		case err != nil:
			return nil, err
		case !hasRows:
			lacks, hasRows = found, true
		default:
			maps.DeleteFunc(lacks, func(name string, _ error) bool { return found[name] == nil })
		}
	}
	return lacks, nil
}

func (f Format[T]) lackingInNext(m *members, tested []string) (map[string]error, error) {
	defer m.leave(nil)
	if err := m.enter(); err != nil {
		return nil, err
	}
	if m.src.End == 1 { // so the planner asks only about the first records; see [inputformat.Schema.Lacks]
		m.inner.End = 1
	}
	lacks := f.Inner.Layout(m.inner.Object, nil).Schema.Lacks
	if lacks == nil {
		return nil, nil
	}
	found, err := lacks(m.inner, tested)
	if err != nil && err != io.EOF {
		err = m.blame(-1, err)
	}
	return found, err
}
