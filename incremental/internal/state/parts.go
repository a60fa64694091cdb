package state

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/fault"
	"github.com/inputformat/inputformat/internal/writing"
)

const (
	partsDir = ".parts/"
	// The head has up to maxRecent entries, and a part up to maxPart.
	maxRecent, maxPart = 1 << 10, 1 << 18
)

// partName is the serial and the ID of the commit that wrote a part, and its place among those.
var partName = regexp.MustCompile(`^(\d+)-[A-Z2-7]+-\d+$`)

type part struct {
	Name    string `json:"name"`
	Entries int    `json:"entries"`
	SHA256  string `json:"sha256"`
}

// Len returns the number of entries.
func (s *State) Len() int {
	n := len(s.head.Recent)
	for _, p := range s.head.Parts {
		n += p.Entries
	}
	return n
}

// Load returns all the entries, and some more.
func (s *State) Load(ctx context.Context, more Entries) (_ Set, err error) {
	// That is what readahead and decoders leave.
	if need, room := int64(s.Len())*entrySize, s.store.Memory/4; need > room {
		err := fmt.Errorf("%w: its %d objects take %d bytes, and a quarter of the memory budget is %d", inputformat.ErrTooLarge, s.Len(), need, room)
		return nil, s.Locate(inputformat.Advise(err, inputformat.RaiseMemory(4*need)))
	}
	all := make(Entries, 0, s.Len()+len(more))
	for _, p := range s.head.Parts {
		all, err = s.appendPart(ctx, all, p)
		if err != nil {
			return nil, err
		}
	}
	all = append(append(all, s.head.Recent...), more...)
	slices.SortFunc(all, compare)
	return Set(all), nil
}

func (s *State) appendPart(ctx context.Context, to Entries, p part) (Entries, error) {
	url := s.url + partsDir + p.Name
	if !partName.MatchString(p.Name) || p.Entries <= 0 || p.Entries > maxPart {
		return nil, s.Locate(damaged("it names a part that cannot be one"))
	}
	data, err := s.store.Read(ctx, inputformat.Object{URL: url, Size: int64(p.Entries) * entrySize, ETag: inputformat.AnyETag})
	switch {
	case fault.IsMissing(err): // as it is once another run has merged it
		if _, err := s.recognise(ctx, s.head.ID); err != nil {
			return nil, err
		}
		return nil, writing.At(url, damaged("this part is missing; a state is moved or copied together with its parts"))
	case errors.Is(err, inputformat.ErrChanged), err == nil && sum(data) != p.SHA256:
		return nil, writing.At(url, damaged("this part is not as it was written"))
	case err != nil:
		return nil, err
	}
	return to.appendBytes(data), nil
}

// spill moves the entries of a head that has too many into parts. It merges them with the last
// parts while those are no more than twice as large. So there are few, and an entry is rewritten seldom.
func (s *State) spill(ctx context.Context, h *head) (err error) {
	if len(h.Recent) <= maxRecent {
		return nil
	}
	entries, parts := h.Recent, slices.Clone(h.Parts)
	for _, last := range slices.Backward(h.Parts) {
		if last.Entries > 2*len(entries) || last.Entries == maxPart {
			break
		}
		parts = parts[:len(parts)-1]
		entries, err = s.appendPart(ctx, entries, last)
		if err != nil {
			return err
		}
	}
	for some := range slices.Chunk(entries, maxPart) {
		data := some.bytes()
		p := part{fmt.Sprintf("%d-%s-%d", h.Serial, h.ID, len(parts)), len(some), sum(data)}
		// No other write has this name, so a refusal follows an answer that was lost.
		if _, err := s.store.Put(ctx, s.url+partsDir+p.Name, data, ""); err != nil && !errors.Is(err, inputformat.ErrChanged) {
			return err
		}
		parts = append(parts, p)
	}
	h.Recent, h.Parts = nil, parts
	return nil
}

// sweep deletes the parts that no head can name any more: those that were merged, and those of
// commits that failed. A later serial may be that of a run which has begun since.
func (s *State) sweep(ctx context.Context) {
	dir := s.url + partsDir
	found, err := s.store.List(ctx, dir)
	for i := 0; i < len(found) && err == nil; i++ {
		name := strings.TrimPrefix(found[i].URL, dir)
		match := partName.FindStringSubmatch(name)
		if match == nil || slices.ContainsFunc(s.head.Parts, func(p part) bool { return p.Name == name }) {
			continue
		}
		if serial, _ := strconv.ParseInt(match[1], 10, 64); serial <= s.head.Serial {
			err = s.store.Delete(ctx, found[i].URL)
		}
	}
	if err != nil { // the commit stands, and the next sweep tries again
		s.store.Logger.WarnContext(ctx, "old parts of the state are left", "error", err)
	}
}
