package archive

import (
	"archive/tar"
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
)

// A tarStream is one pass over a tar, from its top.
type tarStream struct {
	*tar.Reader
	stored   *inputformat.RangeReader
	bytes    endWatcher
	position int // how many headers it has read
}

// An endWatcher notes that its bytes have ended. archive/tar takes that for the end of the archive if it comes between two members.
type endWatcher struct {
	io.ReadCloser
	hasEnded bool
}

func (w *endWatcher) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	w.hasEnded = w.hasEnded || n == 0 && err == io.EOF
	return n, err
}

func newTarStream(src *inputformat.Source, stored *inputformat.RangeReader, codecs codec.Set) (*tarStream, error) {
	bytes, err := codecs.Decompress(src, stored)
	if err != nil {
		return nil, err
	}
	s := &tarStream{stored: stored, bytes: endWatcher{ReadCloser: bytes}}
	s.Reader = tar.NewReader(&s.bytes)
	return s, nil
}

// nextHeader returns io.EOF only after the two blocks of zeros that end a tar.
func (s *tarStream) nextHeader() (*tar.Header, error) {
	s.position++
	header, err := s.Next()
	switch {
	case err == nil, errors.Is(err, tar.ErrInsecurePath): // no name is ever a path here
		return header, nil
	case err == io.EOF && !s.bytes.hasEnded:
		return nil, s.checkEnd()
	}
	return nil, damaged(isTar, err)
}

// checkEnd reads the padding after the archive, and so reaches the checksum of its codec.
func (s *tarStream) checkEnd() error {
	padding := make([]byte, 8*blockSize)
	for {
		n, err := s.bytes.Read(padding)
		if slices.ContainsFunc(padding[:n], func(b byte) bool { return b != 0 }) {
			return damaged(isTar, errors.New("more data follows the end of the archive"))
		} else if err != nil {
			return err
		}
	}
}

// Read reads the member at hand.
func (s *tarStream) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	if err != nil && err != io.EOF {
		err = damaged(isTar, err)
	}
	return n, err
}

func (s *tarStream) Close() error { return errors.Join(s.bytes.Close(), s.stored.Close()) }

// A tarFile is the [container] of a tar. All its members are anchored at 0.
type tarFile struct {
	src    *inputformat.Source
	codecs codec.Set
	choice *choice
	claim  *inputformat.Claim // of the choice
	stream *tarStream
}

func openTar(src *inputformat.Source, choice *choice, codecs codec.Set) (*tarFile, error) {
	stream, err := newTarStream(src, src.Reader(), codecs)
	return &tarFile{src: src, codecs: codecs, choice: choice, claim: src.NewClaim(), stream: stream}, err
}

func (f *tarFile) next() (m inputformat.Member, _ error) {
	for {
		header, err := f.stream.nextHeader()
		if err == io.EOF {
			return m, cmp.Or(f.choice.checkFound(), err)
		} else if err != nil {
			return m, err
		}
		if !slices.Contains([]byte{tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse, tar.TypeLink}, header.Typeflag) {
			continue
		}
		name := cleanName(header.Name)
		isWanted, err := f.choice.wants(name)
		if isWanted && header.Typeflag == tar.TypeLink {
			err = unsupported("this is a hard link to %.300q, and has no bytes of its own", header.Linkname)
		}
		if isWanted || err != nil {
			m = inputformat.Member{Name: name, Size: header.Size, Modified: header.ModTime, Open: f.opener()}
			return m, cmp.Or(err, f.claim.Reserve(perChosen*int64(len(f.choice.chosen))))
		}
	}
}

// opener returns the [inputformat.Member.Open] of the member at hand. Each call after the first takes a new pass from the archive's top.
func (f *tarFile) opener() func() (io.ReadCloser, error) {
	isFirst, position := true, f.stream.position
	return func() (io.ReadCloser, error) {
		if isFirst {
			isFirst = false
			return io.NopCloser(f.stream), nil
		}
		again, err := newTarStream(f.src, f.src.ReaderFrom(0, 0), f.codecs)
		if err != nil {
			return nil, err
		}
		for again.position < position {
			if _, err := again.nextHeader(); err != nil {
				return nil, errors.Join(err, again.Close())
			}
		}
		return again, nil
	}
}

func (f *tarFile) close() { _ = f.stream.Close() } // it has only read
