package listing

import (
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/glob"
)

// target is one of the paths.
type target[O any] struct {
	rank int
	path string // as given
	base folder // the deepest directory that holds all its matches

	literal string // the path up to any wildcard
	isExact bool   // it has none

	isTable, isProbed bool
	marker            string // by which it is a table

	key      string    // if the path has no wildcard, the key that it may name
	lookedUp bool      // whether key has been
	object   *Entry[O] // what was there
	denied   error     // or why nobody knows

	found    bool
	unprobed []string // the directories that lead to it, which wait until it proves to be one
}

// isDirectory holds for an empty object too, which some tools leave as a marker.
func (t *target[O]) isDirectory() bool { return t.object == nil || t.object.Size == 0 }

func (l *Listing[O]) parse(paths []string) error {
	for rank, given := range paths {
		t := &target[O]{rank: rank, path: given}
		if err := l.parseTarget(t); err != nil {
			return l.Locate(given, err)
		}
		l.targets = append(l.targets, t)
	}
	return nil
}

func (l *Listing[O]) parseTarget(t *target[O]) error {
	pattern, err := Absolute(t.path)
	if err != nil {
		return err
	}
	literal, exact := glob.Literal(pattern)
	l.index.add(literal, t)
	t.literal, t.isExact = literal, exact
	endsInSlash := strings.HasSuffix(literal, "/")
	if exact && (!endsInSlash || strings.HasSuffix(literal, "//")) {
		t.key = literal
	}
	if exact && !endsInSlash {
		pattern, literal = pattern+"/", literal+"/"
	}
	root, err := glob.Compile(!l.Shallow, pattern)
	if err != nil {
		return err
	}
	t.base.url = literal[:strings.LastIndexByte(literal, '/')+1]
	t.base.glob, _ = root.EnterPath(t.base.url)
	t.base.visit = l.Filter.Visit(t.base.url, "")
	return nil
}

// canonical gives a URL's scheme one spelling. It reports false if there is none.
func canonical(url string) (string, bool) {
	scheme, rest, ok := strings.Cut(url, "://")
	scheme = strings.ToLower(scheme)
	if scheme == "s3a" || scheme == "s3n" { // Hadoop's names
		scheme = "s3"
	}
	return scheme + "://" + rest, ok && !strings.Contains(scheme, "/")
}

// Root returns the start of a URL that comes before the key: the scheme, the
// bucket and a slash. An access point's ARN may stand for the bucket.
func Root(url string) string {
	_, key, _ := strings.Cut(url, "://")
	first, _, _ := strings.Cut(key, "/")
	names := 1
	switch isARN := strings.HasPrefix(first, "arn:"); {
	case isARN && strings.HasSuffix(first, ":outpost"):
		names = 4 // arn:…:outpost/ID/accesspoint/NAME
	case isARN:
		names = 2 // arn:…:accesspoint/NAME
	}
	for range names {
		_, key, _ = strings.Cut(key, "/")
	}
	return url[:len(url)-len(key)]
}

// Absolute gives every spelling of a location one URL.
func Absolute(pattern string) (string, error) {
	url, isURL := canonical(pattern)
	switch {
	case strings.HasPrefix(url, "file:///"):
		pattern = url[len("file://"):]
	case isURL:
		return url, nil
	}
	full := pattern
	if !path.IsAbs(pattern) && !filepath.IsAbs(pattern) {
		dir, err := os.Getwd()
		if err != nil {
			return "", err
		}
		full = glob.Escape(filepath.ToSlash(dir)) + "/" + pattern
	}
	full = path.Clean("/" + full)
	if strings.HasSuffix(pattern, "/") && full != "/" {
		full += "/"
	}
	return "file://" + full, nil
}

// targetIndex finds the targets that may match a URL by their literal starts, so
// that thousands of paths do not each cost a look at all the others.
type targetIndex[O any] struct {
	byStart map[string][]*target[O] // by rank
	lengths []int                   // of the starts, sorted
}

func (x *targetIndex[O]) add(start string, t *target[O]) {
	if x.byStart == nil {
		x.byStart = map[string][]*target[O]{}
	}
	x.byStart[start] = append(x.byStart[start], t)
	if i, known := slices.BinarySearch(x.lengths, len(start)); !known {
		x.lengths = slices.Insert(x.lengths, i, len(start))
	}
}

// before yields the targets before a rank that start as url does.
func (x *targetIndex[O]) before(rank int, url string) iter.Seq[*target[O]] {
	return func(yield func(*target[O]) bool) {
		for _, length := range x.lengths {
			if rank == 0 || length > len(url) {
				return
			}
			for _, other := range x.byStart[url[:length]] {
				if other.rank >= rank {
					break
				}
				if !yield(other) {
					return
				}
			}
		}
	}
}
