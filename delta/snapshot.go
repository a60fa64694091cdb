package delta

import (
	"context"
	"net/url"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/table"
)

// A snapshot is what has to be held of a version: its schema, and what the commits since the
// checkpoint have done to each file. The checkpoint itself, however large, is only streamed.
type snapshot struct {
	log
	*segment
	sidecars []inputformat.Object

	protocol   *protocol
	metadata   *metadata
	schema     *table.Schema
	mode       string                  // of column mapping
	physical   map[*table.Field]string // the names that the log has for the fields
	partitions []*table.Field

	// These go by hashes, since there may be millions. added is by path, and removed
	// by path and vector, for the files of the checkpoint.
	added   map[xxh3.Uint128]lastAdd
	removed map[xxh3.Uint128]struct{}
}

// lastAdd is the newest add of a path.
type lastAdd struct {
	number int64 // among the adds of all commits; -1 once it is removed
	vector uint64
}

// perFile is about the most that a file takes in those maps.
const perFile = 56

func (l log) snapshot(ctx context.Context, version int64) (*snapshot, error) {
	segment, err := l.segment(ctx, version)
	if err != nil {
		return nil, err
	}
	s := &snapshot{log: l, segment: segment, added: map[xxh3.Uint128]lastAdd{}, removed: map[xxh3.Uint128]struct{}{}}
	if err := s.readCheckpoint(ctx); err != nil {
		return nil, err
	}
	if err := s.replay(ctx); err != nil {
		return nil, err
	}
	return s, s.settle()
}

// settle checks the protocol, and parses the schema.
func (s *snapshot) settle() error {
	switch {
	case s.protocol == nil:
		return broken("version %d has no protocol action", s.version)
	case s.metadata == nil:
		return broken("version %d has no metaData action", s.version)
	}
	if err := s.checkProtocol(); err != nil {
		return err
	}
	return s.parseSchema()
}

func (s *snapshot) note(a action) {
	if a.Protocol != nil {
		s.protocol = a.Protocol
	}
	if a.MetaData != nil {
		s.metadata = a.MetaData
	}
}

// readCheckpoint takes all from it but the files.
func (s *snapshot) readCheckpoint(ctx context.Context) error {
	for a, err := range s.read(ctx, parquetState, s.checkpoint) {
		if err != nil {
			return err
		}
		s.note(a.Record)
		if sidecar := a.Record.Sidecar; sidecar != nil {
			url, err := s.resolve(s.dir+"_sidecars/", sidecar.Path)
			if err == nil && sidecar.SizeInBytes <= 0 {
				err = broken("the sidecar %.300q has no size", sidecar.Path)
			}
			if err != nil {
				return table.At(a.Object.URL, err)
			}
			s.sidecars = append(s.sidecars, inputformat.Object{URL: url, Size: sidecar.SizeInBytes, ETag: inputformat.AnyETag})
		}
	}
	if s.checkpoint != nil && (s.protocol == nil || s.metadata == nil) { // so it may lack files too
		return table.At(s.checkpoint[0].URL, broken("its checkpoint lacks the protocol or the metaData action"))
	}
	return nil
}

// replay goes through the commits, oldest first.
func (s *snapshot) replay(ctx context.Context) error {
	var adds int64
	for a, err := range s.readCommits(ctx, s.commits) {
		if err != nil {
			return err
		}
		s.note(a.Record)
		if add := a.Record.Add; add != nil {
			s.added[s.pathKey(add)], adds = lastAdd{adds, add.DeletionVector.key()}, adds+1
		}
		if remove := a.Record.Remove; remove != nil && remove.Path == "" {
			return table.At(a.Object.URL, broken("a remove action has no path"))
		} else if remove != nil {
			s.remove(remove)
		}
		if int64(len(s.added)+len(s.removed))*perFile > s.lake.Room() {
			return tooMany(s.lake, "the files that were added or removed since the Delta table's last checkpoint", s.readCommits(ctx, s.commits), perFile)
		}
	}
	return nil
}

// remove spares a file that has another deletion vector by now.
func (s *snapshot) remove(file *fileAction) {
	key := s.pathKey(file)
	switch last, isAdded := s.added[key]; {
	case !isAdded:
		s.removed[withVector(key, file)] = struct{}{}
	case last.vector == file.DeletionVector.key():
		s.added[key] = lastAdd{number: -1}
	}
}

// outlives reports whether no commit has removed or replaced a file of the checkpoint.
func (s *snapshot) outlives(file *fileAction) bool {
	key := s.pathKey(file)
	_, isReplaced := s.added[key]
	_, isRemoved := s.removed[withVector(key, file)]
	return !isReplaced && !isRemoved
}

// pathKey is the same for each spelling of a path.
func (s *snapshot) pathKey(file *fileAction) xxh3.Uint128 {
	if url, err := s.resolve(s.root, file.Path); err == nil {
		return xxh3.HashString128(url)
	}
	return xxh3.HashString128(file.Path) // which is an error only if it is live
}

func withVector(path xxh3.Uint128, file *fileAction) xxh3.Uint128 {
	path.Lo ^= file.DeletionVector.key()
	return path
}

// resolve returns the URL for a path in the log, which is a URI.
func (l log) resolve(dir, path string) (string, error) {
	name, err := url.PathUnescape(path)
	switch {
	case path == "":
		return "", broken("a file in its log has no path")
	case err != nil:
		return "", broken("its log has the path %.300q, which is no URI", path)
	case table.IsAbsolute(path):
		return table.URL(l.root, name)
	}
	return dir + strings.TrimPrefix(name, "./"), nil
}
