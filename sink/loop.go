package sink

import (
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/writing"
)

func (d *destination) insideInput(dir string) error {
	return writing.At(d.dir+dir, errors.New("the destination lies inside the job's input, so the job would read its own output; "+
		"choose another destination, or paths that leave it out"))
}

// publishedPath matches the path of a sink's file below its destination.
var publishedPath = regexp.MustCompile(`^([^/]+=[^/]+/)*(_rejects/)?part-[-0-9a-z]+-[2-7a-z]{12}-\d+\.[^/]*$`)

// refuseOwnFiles catches the loops that the job's paths do not show: through an event, a manifest or a symbolic link.
func (d *destination) refuseOwnFiles(split inputformat.Split) error {
	for _, r := range split.Ranges {
		if !publishedPath.MatchString(path.Base(r.URL)) {
			continue
		}
		if below, isBelow := strings.CutPrefix(withoutLinks(r.URL), withoutLinks(strings.TrimSuffix(d.dir, "/"))+"/"); isBelow && publishedPath.MatchString(below) {
			return d.insideInput("")
		}
	}
	return nil
}

func withoutLinks(url string) string {
	if writing.IsLocal(url) {
		if target, err := filepath.EvalSymlinks(writing.PathOf(url)); err == nil {
			return filepath.ToSlash(target)
		}
	}
	return url
}
