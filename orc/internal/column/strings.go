package column

import (
	"math"
	"strings"

	"github.com/inputformat/inputformat/internal/batch"
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/orc/internal/stream"
	"github.com/inputformat/inputformat/tabular"
)

// lengths reads the lengths of strings, or of lists.
type lengths struct{ runs *stream.Runs[int64] }

var errLength = meta.Corrupt("a length has more than 31 bits")

func sumOf(lengths []int64) (total int64, isSound bool) {
	var bits int64
	for _, length := range lengths {
		total, bits = total+length, bits|length
	}
	return total, uint64(bits) <= math.MaxInt32
}

func (l lengths) peek(n int) (each []int64, total int64, err error) {
	each, err = l.runs.Peek(n)
	total, isSound := sumOf(each)
	if !isSound {
		return nil, 0, errLength
	}
	return each, total, err
}

func (l lengths) discard(n int64) (total int64, err error) {
	areSound := true
	err = l.runs.Each(n, func(each []int64) {
		sum, isSound := sumOf(each)
		total += sum
		areSound = areSound && isSound && total < 1<<58
	})
	if !areSound {
		return 0, errLength
	}
	return total, err
}

// texts reads strings and bytes that are stored one after another.
type texts struct {
	lengths         lengths
	bytes           *stream.Bytes
	strings, spread []string
}

func (d *texts) peek(v *tabular.Vector, n int, _ tabular.Projection, room *Room) error {
	each, total, err := d.lengths.peek(n)
	if err != nil {
		return err
	}
	if err := room.take(total); err != nil {
		return err
	}
	stored, err := d.bytes.Peek(int(total))
	if err != nil {
		return err
	}
	if v.Type.Kind == tabular.KindUUID && total != 16*int64(n) {
		return meta.Corrupt("a UUID does not have 16 bytes")
	}
	clear(d.strings) // or the rows after these would keep their strings in memory
	clear(d.spread)
	all := batch.Resize(&d.strings, n)
	cut(all, string(stored[:total]), each)
	v.Strings = batch.Spread(&d.spread, all, v.Valid)
	return nil
}

// cut fills to with the parts of a text.
func cut(to []string, text string, lengths []int64) {
	for i, length := range lengths {
		to[i], text = text[:length], text[length:]
	}
}

func (d *texts) discard(n int64) error {
	total, err := d.lengths.discard(n)
	d.bytes.Discard(total)
	return err
}

// PerEntry is the memory of a dictionary's entry besides its bytes: that of a string, in a slice that grows.
const PerEntry = 40

// dictionary reads strings that are stored as their places in a list.
type dictionary struct {
	stripe  *Stripe
	places  *stream.Runs[int64]
	unread  *texts // the entries, until a row is first read
	size    int64
	entries []string
	longest int
	err     error

	index, spread []uint32
}

func (d *dictionary) peek(v *tabular.Vector, n int, _ tabular.Projection, room *Room) error {
	if d.unread != nil {
		d.err, d.unread = d.load(), nil
	}
	if d.err != nil {
		return d.err
	}
	places, err := d.places.Peek(n)
	if err != nil {
		return err
	}
	index, greatest := batch.Resize(&d.index, n), uint64(0)
	for i, place := range places {
		index[i], greatest = uint32(place), max(greatest, uint64(place))
	}
	if n > 0 && greatest >= uint64(d.size) {
		return meta.Corrupt("a string lies outside its dictionary")
	}
	if v.Len > 0 {
		v.Strings, v.Longest, v.Index = d.entries, d.longest, batch.Spread(&d.spread, index, v.Valid)
	}
	return d.weigh(index, room)
}

// weigh counts long strings, since a record may hold a copy of its string.
func (d *dictionary) weigh(index []uint32, room *Room) error {
	const short = 256
	size := 0
	for i := 0; i < len(index) && d.longest > short; i++ {
		size += len(d.entries[index[i]])
	}
	return room.take(int64(size))
}

// load reads the entries some at a time, so that a wrong size in the stripe's footer takes no more memory than the streams hold.
func (d *dictionary) load() error {
	const step = 1024
	s := d.stripe
	for left := d.size; left > 0; left -= step {
		each, total, err := d.unread.lengths.peek(int(min(left, step)))
		if err != nil {
			return err
		}
		if err := s.file.Memory.Resize(&s.dictionaries, s.dictionaries+total+PerEntry*int64(len(each))); err != nil {
			return err
		}
		text, err := readText(d.unread.bytes, total)
		if err != nil {
			return err
		}
		d.entries = append(d.entries, make([]string, len(each))...)
		cut(d.entries[len(d.entries)-len(each):], text, each)
		d.unread.lengths.runs.Discard(int64(len(each)))
	}
	for _, entry := range d.entries {
		d.longest = max(d.longest, len(entry))
	}
	if d.size == 0 {
		d.entries = []string{""} // for the rows to name, which are all null
	}
	return nil
}

// readText takes the next n bytes.
func readText(b *stream.Bytes, n int64) (string, error) {
	var text strings.Builder
	text.Grow(int(min(n, 1<<20)))
	for n > 0 {
		data, err := b.Peek(1)
		if err != nil {
			return "", err
		}
		data = data[:min(int64(len(data)), n)]
		text.Write(data)
		b.Discard(int64(len(data)))
		n -= int64(len(data))
	}
	return text.String(), nil
}

func (d *dictionary) discard(n int64) error {
	d.places.Discard(n)
	return nil
}
