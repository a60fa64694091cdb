package archive

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/committed"
	"github.com/inputformat/inputformat/internal/glob"
)

// A choice says which members of one archive are read.
type choice struct {
	globs    []string
	patterns glob.State
	first    string // the first name that was passed over

	seed   maphash.Seed
	chosen map[uint64]struct{} // the hashes of the chosen names, and of the directories above those

	scanner committed.Scanner
	markers map[string]string // by directory: a name such as _delta_log/, which shows that the directory is a table
}

// perChosen is about the memory that a choice takes for each member.
const perChosen = 32

func newChoice(globs []string) (*choice, error) {
	patterns, err := glob.Anywhere(globs)
	if err != nil {
		return nil, fmt.Errorf("the members %q: %w", globs, err)
	}
	return &choice{globs: globs, patterns: patterns, seed: maphash.MakeSeed(), chosen: map[uint64]struct{}{}, markers: map[string]string{}}, nil
}

// cleanName drops what says nothing of a member: the ./ that tar often begins with, and the backslashes of some tools on Windows.
func cleanName(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	for strings.HasPrefix(name, "./") || strings.HasPrefix(name, "/") {
		name = name[strings.IndexByte(name, '/')+1:]
	}
	return name
}

// isHidden does not count the directories that a glob spells out, so "_export/*.csv" finds _export/a.csv.
func (c *choice) isHidden(name string) bool {
	rest := name
	for _, g := range c.globs {
		literal, isWhole := glob.Literal(g)
		dir := literal[:strings.LastIndexByte(literal, '/')+1]
		if isWhole && strings.HasPrefix(name+"/", literal+"/") {
			dir = literal
		}
		if strings.HasPrefix(name, dir) && len(name)-len(dir) < len(rest) {
			rest = name[len(dir):]
		}
	}
	return slices.ContainsFunc(strings.Split(rest, "/"), func(part string) bool {
		return part != "." && part != ".." && (strings.HasPrefix(part, ".") || strings.HasPrefix(part, "_"))
	})
}

// wants is asked once for each file. It fails for a name that comes twice, as after tar -r: to read both would repeat records.
func (c *choice) wants(name string) (bool, error) {
	path := "/" + name
	if err := c.noteMarkers(path); err != nil {
		return false, err
	}
	if c.isHidden(name) || len(c.globs) > 0 && !c.patterns.MatchPath(name) {
		c.first = cmp.Or(c.first, name)
		return false, nil
	}
	if c.hasChosen(path) {
		return false, unsupported("the archive has two members of this name, and one may replace the other")
	}
	for i := range len(path) {
		if dir := path[:i+1]; path[i] == '/' || dir == path {
			c.chosen[maphash.String(c.seed, dir)] = struct{}{}
			if marker := c.markers[dir]; marker != "" {
				return false, errTable(dir, marker)
			}
		}
	}
	return true, nil
}

func (c *choice) hasChosen(path string) bool {
	_, isChosen := c.chosen[maphash.String(c.seed, path)]
	return isChosen
}

// noteMarkers fails if a path shows that members which were chosen before it are the files of a table.
func (c *choice) noteMarkers(path string) error {
	c.scanner.See(path)
	for _, sign := range c.scanner.Take() {
		if sign.Kind == committed.MaybeIceberg {
			continue
		}
		c.markers[sign.Dir] = sign.Marker
		if c.hasChosen(sign.Dir) {
			return errTable(sign.Dir, sign.Marker)
		}
	}
	return nil
}

func errTable(dir, marker string) error {
	return unsupported("the directory %.300q has %.100q, so its files may hold rows that were deleted or never committed; unpack the archive to read that", dir, marker)
}

// checkFound is for the end of the archive. An archive of which nothing is read is likelier to be a mistake than meant.
func (c *choice) checkFound() error {
	if len(c.chosen) > 0 || c.first == "" {
		return nil
	}
	err := unsupported("no member that is not hidden matches %q; the first is %.300q", c.globs, c.first)
	if len(c.globs) == 0 {
		err = unsupported("all the members are hidden; the first is %.300q", c.first)
	}
	return inputformat.Advise(err, inputformat.Remedy{When: "to choose some by name", Field: "Members"}, inputformat.Remedy{When: "to leave the archive out", Field: "Filters"})
}
