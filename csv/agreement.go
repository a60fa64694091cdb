package csv

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"sync"

	"github.com/inputformat/inputformat"
)

// A read remembers so many different headers. Wider ones than this are not compared.
const maxHeaders, maxComparedNames = 32, 1000

// headers holds those of one read against each other. Where a table is all text,
// nothing else shows that its parts each start with a row.
type headers struct {
	mu   sync.Mutex
	seen []header
}

// A header is one object's. Its JSON is a note, which an incremental job stores.
type header struct {
	URL      string   `json:"url"`
	Digest   uint64   `json:"digest"`          // of all names
	Names    []uint64 `json:"names,omitempty"` // sorted digests, without the names that are also a value below them
	IsProven bool     `json:"proven,omitempty"`
	text     string   // for messages; a note has none, since it may be a row
}

var errDisagreement = errors.New("shares no name")

func (f Rows) guessesHeader() bool { return f.hasHeader() && !f.Header }

func headerOf(url string, t table) header {
	text := fmt.Sprintf("%.200s", fmt.Sprintf("%.200q", t.names))
	h := header{URL: inputformat.Printable(url), Digest: digest(text), IsProven: t.isProven, text: ", " + text + ","}
	for i, name := range t.names {
		isValue := !t.isProven && slices.ContainsFunc(t.below, func(row []string) bool { return i < len(row) && row[i] == name })
		if name != "" && !isValue {
			h.Names = append(h.Names, digest(strings.ToLower(strings.TrimSpace(name))))
		}
	}
	slices.Sort(h.Names)
	return h
}

func digest(text string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return hash.Sum64()
}

// add fails if a header shares no name with another, unless both are proven.
func (h *headers) add(url string, t table) error {
	if len(t.names) > maxComparedNames {
		return nil
	}
	own := headerOf(url, t)
	h.mu.Lock()
	defer h.mu.Unlock()
	isKnown := false
	for _, other := range h.seen {
		switch {
		case own.Digest == other.Digest, own.sharesWith(other), own.IsProven && other.IsProven:
			isKnown = isKnown || own.IsProven == other.IsProven && slices.Equal(own.Names, other.Names)
		case own.IsProven:
			return other.errAgainst(own)
		default:
			return own.errAgainst(other)
		}
	}
	if !isKnown && len(h.seen) < maxHeaders {
		h.seen = append(h.seen, own)
	}
	return nil
}

func (h header) sharesWith(other header) bool {
	return slices.ContainsFunc(h.Names, func(name uint64) bool {
		_, isShared := slices.BinarySearch(other.Names, name)
		return isShared
	})
}

func (h header) errAgainst(other header) error {
	err := fmt.Errorf("%w: the header of %s%s %w with that of %s, and may be a row, so that the read has to start over, an incremental one with a new state",
		inputformat.ErrUnsupported, h.URL, h.text, errDisagreement, other.URL)
	return inputformat.Advise(err, headerOrNot...)
}

// openCompared is openTable for planning. It also holds the header against those of earlier reads, and notes it for later ones.
func (f Rows) openCompared(src *inputformat.Source) (*reader, error) {
	const maxNotes = 4
	h, notes := inputformat.Shared[headers](src), inputformat.Shared[inputformat.Notes](src)
	h.mu.Lock()
	if h.seen == nil {
		h.seen = recall(*notes)
	}
	recalled := len(h.seen)
	h.mu.Unlock()

	r, err := f.openTable(src, true)

	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.seen) > recalled && recalled < maxNotes {
		note, _ := json.Marshal(h.seen[recalled]) // numbers and text cannot fail
		*notes = append(*notes, notePrefix+string(note))
	}
	return r, err
}

// notePrefix tells our notes from those of another format in the same input.
const notePrefix = "csv "

func recall(notes inputformat.Notes) (seen []header) {
	for _, note := range notes {
		var h header
		if text, isOurs := strings.CutPrefix(note, notePrefix); isOurs && json.Unmarshal([]byte(text), &h) == nil {
			seen = append(seen, h)
		}
	}
	return seen
}
