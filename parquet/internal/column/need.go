package column

import (
	"cmp"
	"slices"

	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/recycle"
	"github.com/inputformat/inputformat/parquet/internal/encoding"
	"github.com/inputformat/inputformat/parquet/internal/meta"
)

// Need works out how much memory the pages of some leaves take at once, from the headers of those pages.
// It is for the error of a budget that has proved too small, so it may cost a request for each page. For each
// leaf it starts with the chunks whose pages the footer shows to be largest, and stops after some hundred pages.
func Need(src *inputformat.Source, footer *meta.Footer, leaves []*meta.Leaf) int64 {
	const enoughPages = 200
	needs := make([]int64, len(leaves))
	var requests errgroup.Group
	requests.SetLimit(32)
	for i, l := range leaves {
		requests.Go(func() error {
			chunks := make([]*meta.Chunk, len(footer.Groups))
			for g := range chunks {
				chunks[g] = &footer.Groups[g].Chunks[l.Index]
			}
			slices.SortFunc(chunks, func(a, b *meta.Chunk) int { return cmp.Compare(b.PageSize(), a.PageSize()) })
			for seen := 0; len(chunks) > 0 && seen < enoughPages; chunks = chunks[1:] {
				need, pages := needOf(src, l, chunks[0])
				needs[i], seen = max(needs[i], need), seen+pages
			}
			return nil
		})
	}
	_ = requests.Wait()        // none fails
	total := slices.Max(needs) // for the one buffer in which a stored page is joined
	for _, need := range needs {
		total += need
	}
	return total
}

// needOf returns the most that a [Reader] holds for a chunk: its dictionary, a page and the queue.
func needOf(src *inputformat.Source, l *meta.Leaf, c *meta.Chunk) (need int64, pages int) {
	var dictionary, largest int64
	var h meta.PageHeader
	data := make([]byte, 8<<10)
	for at := c.Start; at < c.End; pages++ {
		n, _ := src.ReadAt(data[:min(int64(len(data)), c.End-at)], at)
		size, err := h.Parse(data[:n])
		if err != nil { // so the rest of the chunk may be one page
			largest = int64(c.Uncompressed)
			break
		}
		at += size + int64(h.Compressed)
		if h.Type == format.DictionaryPage {
			dictionary = dictionarySize(l, &h)
		} else {
			largest = max(largest, int64(h.Uncompressed))
		}
	}
	queue := int64(2 * maxStep * entrySize)
	if l.HasBytes() || l.MaxRep > 0 {
		queue += min(2*fullQueue, int64(c.Uncompressed)+c.Values*entrySize)
	}
	return dictionary + int64(recycle.Size(int(largest)+slack)) + queue, pages
}

// dictionarySize returns what the dictionary in a page takes once it is decoded.
func dictionarySize(l *meta.Leaf, h *meta.PageHeader) int64 {
	size := encoding.DictionarySize(int(h.Dictionary.Values), l.HasBytes())
	if l.HasBytes() {
		size += int64(h.Uncompressed)
	}
	return size
}
