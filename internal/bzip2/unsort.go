package bzip2

const (
	stride = 1 << 11
	lanes  = 8
)

// A segment is the part of the chain from one index to the next that lies a
// multiple of stride from the origin.
type segment struct {
	first, next uint32 // indexes in links
	from, to    int    // places in the text
}

// unsort inverts the Burrows-Wheeler transform. That follows a chain through
// memory, and each step would wait for a cache miss. So it follows several
// segments at once: first to learn their lengths and order, then to write them.
func (b *Block) unsort() {
	b.link()
	origin := uint32(b.origin)
	var segments []segment
	for first := origin % stride; int(first) < len(b.text); first += stride {
		segments = append(segments, segment{first: first})
	}
	b.follow(segments)

	var chain []segment
	length := 0
	for at := origin; length == 0 || at != origin; {
		s := segments[at/stride]
		chain = append(chain, segment{first: at, from: length})
		at, length = s.next, length+s.to
	}
	b.follow(chain)
	for ; length < len(b.text); length *= 2 { // the text is one period, repeated
		copy(b.text[length:], b.text[:length])
	}
}

func (b *Block) link() {
	var starts [256]uint32
	for _, c := range b.text {
		starts[c]++
	}
	var sum uint32
	for c, count := range starts {
		starts[c], sum = sum, sum+count
	}
	if b.links == nil {
		b.links = make([]uint32, maxBlock)
	}
	for i, c := range b.text {
		b.links[starts[c]] = uint32(i)<<8 | uint32(c)
		starts[c]++
	}
}

// follow writes each segment's bytes at its from, and sets its next and to.
func (b *Block) follow(segments []segment) {
	type lane struct {
		at    uint32
		place int
		*segment
	}
	text, links, phase := b.text, b.links, uint32(b.origin)%stride
	running := make([]lane, 0, lanes)
	for len(segments)+len(running) > 0 {
		for ; len(running) < lanes && len(segments) > 0; segments = segments[1:] {
			running = append(running, lane{segments[0].first, segments[0].from, &segments[0]})
		}
		for ended := false; !ended; {
			for i := range running {
				l := &running[i]
				link := links[l.at]
				text[l.place] = byte(link)
				l.at, l.place = link>>8, l.place+1
				if l.at%stride == phase {
					l.next, l.to, ended = l.at, l.place, true
					*l, running = running[len(running)-1], running[:len(running)-1]
					break
				}
			}
		}
	}
}
