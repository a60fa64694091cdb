package column

import (
	"io"

	"github.com/inputformat/inputformat"
)

// A page of fewer stored bytes is not worth another goroutine.
const minShared = 16 << 10

// LoadTogether decompresses the next pages of the readers that need one, on the cores that
// the range has to spare. Writers mostly end the pages of all columns at the same rows.
func (f *File) LoadTogether(readers []*Reader) error {
	if f.src.Cores() < 2 {
		return nil
	}
	tasks := inputformat.NewTasks[*Reader](f.src)
	defer tasks.Stop()
	for _, r := range readers {
		if r.left > 0 || r.rows() > 0 {
			continue
		}
		r.copyLoans()
		if err := r.loadWith(tasks); err != nil {
			return r.blame(err)
		}
	}
	for {
		r, err := tasks.Next()
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if err := r.openLevels(); err != nil {
			return r.blame(err)
		}
	}
}

func (r *Reader) loadWith(tasks *inputformat.Tasks[*Reader]) error {
	entries, err := r.nextHeader()
	if entries == 0 {
		return err
	}
	if r.page.Compressed < minShared {
		return r.load()
	}
	if err := r.prepare(); err != nil {
		return err
	}
	stored, err := r.file.bytes.Peek(r.page.Start)
	if err != nil {
		return err
	}
	if len(stored) < int(r.page.Compressed) { // so it needs the one buffer in which pieces are joined
		return r.load()
	}
	tasks.Go(func() (*Reader, error) {
		return r, r.blame(r.page.decode(r.data, stored[:r.page.Compressed], r.chunk.Codec()))
	})
	return nil
}
