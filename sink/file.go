package sink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/writing"
	"github.com/inputformat/inputformat/sink/internal/spool"
)

// A file is also closed once the notes of its blocks take maxNotes bytes. That keeps a footer small, and within the row groups that Parquet can number.
const maxNotes = 1 << 20

// A file is a staged file that is being written. Its partition's filing lock guards it.
type file struct {
	url         string
	upload      inputformat.Upload
	blocks      []Block
	size, notes int64         // in bytes
	unsent      *spool.Buffer // less than a part
	parts       int
	// announce stores the file's marker, the first time that it is called.
	announce func() error
	sending  sync.WaitGroup
}

// addBlock opens a file if need be, and closes the file once it is large enough.
func (a *attempt) addBlock(p *partition, block, note []byte) error {
	if p.file == nil {
		p.file = a.newFile(p)
		if err := a.write(p.file, p.packing.header); err != nil {
			return err
		}
	}
	f := p.file
	f.blocks, f.notes = append(f.blocks, Block{Offset: f.size, Note: note}), f.notes+int64(len(note))
	if err := a.write(f, block); err != nil || f.size < a.fileSize && f.notes < maxNotes {
		return err
	}
	return a.closeFile(p)
}

func (a *attempt) newFile(p *partition) *file {
	a.mu.Lock()
	defer a.mu.Unlock()
	url := a.stagedURL(a.name, len(a.files))
	a.files = append(a.files, a.fileName(p, len(a.files)))
	return &file{url: url, upload: a.store.Create(url), unsent: a.pool.spool.NewBuffer(), announce: sync.OnceValue(func() error {
		return a.writeWhole(a.ctx, url+markerSuffix, nil)
	})}
}

// write adds bytes to a file, and starts to send each part that they complete.
func (a *attempt) write(f *file, data []byte) error {
	f.size += int64(len(data))
	a.bytes.Add(int64(len(data)))
	err := f.unsent.Append(data)
	for ; err == nil && f.unsent.Len() >= inputformat.PartSize; f.parts++ {
		i := f.parts
		f.sending.Add(1)
		a.send(f.unsent.Cut(inputformat.PartSize), func(part *io.SectionReader) error {
			if err := f.announce(); err != nil {
				return err
			}
			return a.Do(a.ctx, f.url, func(ctx context.Context) error { return f.upload.WritePart(ctx, i, part) })
		}, f.sending.Done)
	}
	return err
}

func (a *attempt) closeFile(p *partition) error {
	f := p.file
	p.file = nil
	if p.packing.footer != nil {
		footer, err := p.packing.footer(f.blocks)
		if err == nil {
			err = a.write(f, footer)
		}
		if err != nil {
			return err
		}
	}
	do := a.Do
	if f.parts > 0 { // the store may take long to join the parts
		do = a.DoSlow
	}
	a.send(f.unsent, func(tail *io.SectionReader) error {
		f.sending.Wait()
		return do(a.ctx, f.url, func(ctx context.Context) error { return f.upload.Finish(ctx, tail) })
	}, func() {})
	return nil
}

// send waits until there is room for another upload, and then makes that upload in the background. An upload that fails
// ends the attempt's context before done is called, so no file is finished without one of its parts.
func (a *attempt) send(data *spool.Buffer, upload func(*io.SectionReader) error, done func()) {
	weight := max(data.Len(), a.pool.minUpload)
	if a.pool.uploads.Acquire(a.ctx, weight) != nil {
		done()
		return
	}
	a.uploads.Go(func() {
		defer done()
		defer a.pool.uploads.Release(weight)
		defer data.Free()
		err := upload(data.Reader())
		if errors.Is(err, inputformat.ErrChanged) {
			err = fmt.Errorf("%w, and has discarded an upload of this run: %w", writing.ErrConflict, err)
		}
		if err != nil {
			a.cancel(err)
		}
	})
}
