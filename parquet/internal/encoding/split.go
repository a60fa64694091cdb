package encoding

import "slices"

// streams is the encoding BYTE_STREAM_SPLIT: the first byte of every value, then the
// second of every value, and so on.
type streams struct {
	data         []byte
	width, count int
	next         int
}

func newStreams(data []byte, width int) streams {
	return streams{data: data, width: width, count: len(data) / width}
}

// join returns buf with the next n values in it, as PLAIN has them.
func (s *streams) join(buf []byte, n int) ([]byte, error) {
	if n > s.count-s.next {
		return nil, ErrShort
	}
	buf = slices.Grow(buf[:0], n*s.width)[:n*s.width]
	for place := range s.width {
		for i, b := range s.data[place*s.count+s.next:][:n] {
			buf[i*s.width+place] = b
		}
	}
	s.next += n
	return buf, nil
}

type splitWords struct {
	streams
	joined []byte
}

func (d *splitWords) Read(to []int64) (err error) {
	d.joined, err = d.join(d.joined, len(to))
	if err != nil {
		return err
	}
	return (&plainWords{d.joined, d.width}).Read(to)
}

type splitFixed struct{ streams }

func (d *splitFixed) Usual() int { return d.width }

func (d *splitFixed) Read(to []string) (int, error) {
	joined, err := d.join(nil, len(to))
	if err != nil {
		return 0, err
	}
	cutEvenly(to, owned(joined), d.width)
	return len(joined), nil
}
