package committed

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"
)

// A job on Databricks puts _started_ID in each directory that it writes to, and
// "-tid-ID-" in the name of each file. To commit it adds _committed_ID, which holds
//
//	{"added": [names], "removed": [names]}
//
// Vacuuming deletes files, and later their markers.
var databricksMarker = regexp.MustCompile(`^_(started|committed)_((?:vacuum)?\d+)$`)

// transactionOf returns the ID in a file's name, or "".
func transactionOf(name string) string {
	_, rest, _ := strings.Cut(name, "-tid-")
	id, _, _ := strings.Cut(rest, "-")
	return id
}

// commits is the record that the markers in one directory make.
type commits struct {
	changes
	marked *names // the transactions that have a marker

	mu           sync.Mutex
	firstRemoved string
}

// has reports whether a file is committed. A file whose transaction has no marker left counts as committed.
func (c *commits) has(name string) bool {
	return !c.removed.has(name) && (c.added.has(name) || !c.marked.has(transactionOf(name)))
}

// hasAllThrough can ignore the files of open transactions: their names start with "part-", so they sort after their
// markers.
func (c *commits) hasAllThrough(path string) bool {
	return c.firstRemoved == "" || c.firstRemoved > path
}

func (p *Prober) readCommits(ctx context.Context, dir string) (*commits, error) {
	c := &commits{changes: changes{newNames(p.Memory), newNames(p.Memory)}, marked: newNames(p.Memory)}
	var files []File
	for f, err := range p.List.files(ctx, dir+"_") {
		if err != nil {
			return nil, err
		}
		match := databricksMarker.FindStringSubmatch(f.name())
		// A cancelled job can leave an empty commit, which Databricks ignores.
		if match == nil || match[1] == "committed" && f.Size == 0 {
			continue
		}
		if match[1] == "committed" {
			files = append(files, f)
		}
		if f.Size > p.Memory || int64(len(files))*bytesPerFile > p.Memory {
			return nil, errTooMany
		}
		if err := c.marked.add(match[2]); err != nil {
			return nil, err
		}
	}
	c.marked.sort()
	return c, c.readAll(ctx, files, c.read)
}

func (c *commits) read(ctx context.Context, f File) error {
	var commit struct{ Added, Removed []string }
	if err := json.NewDecoder(f.open(ctx)).Decode(&commit); err != nil {
		return err
	}
	if commit.Added == nil {
		return errors.New(`it has no list "added"`)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, name := range commit.Removed {
		if !isHidden(name) && (c.firstRemoved == "" || name < c.firstRemoved) {
			c.firstRemoved = name
		}
	}
	return errors.Join(c.added.add(commit.Added...), c.removed.add(commit.Removed...))
}
