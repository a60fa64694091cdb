package writing

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/inputformat/inputformat/internal/glob"
	"github.com/inputformat/inputformat/internal/listing"
	"github.com/inputformat/inputformat/local"
)

// URLOf returns the URL of a place as a user spells it: a URL, or a local path. No character is a wildcard.
func URLOf(place string) (string, error) {
	pattern, err := listing.Absolute(glob.Escape(place))
	url, _ := glob.Literal(pattern)
	return url, err
}

// IsLocal reports whether a URL is that of a local file.
func IsLocal(url string) bool { return strings.HasPrefix(url, local.Scheme) }

// PathOf returns the path of a local URL.
func PathOf(url string) string {
	path := strings.TrimPrefix(url, local.Scheme)
	if filepath.VolumeName(path[1:]) != "" {
		path = path[1:]
	}
	return filepath.FromSlash(path)
}

// Lock keeps other runs from a local file, or fails with [ErrConflict]. The system lets go of the lock
// when the process dies. For any other URL it does nothing, since conditional writes do the job there.
func Lock(url string) (unlock func() error, _ error) {
	if !IsLocal(url) {
		return func() error { return nil }, nil
	}
	dir, name := filepath.Split(PathOf(url))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	file := flock.New(filepath.Join(dir, "."+name+".lock"))
	isOurs, err := file.TryLock()
	if err == nil && !isOurs {
		err = ErrConflict
	}
	return file.Unlock, err
}
