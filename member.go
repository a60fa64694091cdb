package inputformat

import (
	"io"
	"time"

	"github.com/inputformat/inputformat/internal/member"
)

// A Member is a file inside an object, such as a CSV file in a zip archive.
type Member struct {
	Name     string
	Size     int64
	Modified time.Time
	// Anchor is where the member's records are anchored in the object.
	Anchor int64
	// Open returns the member's bytes from their start. It is called once, and again only for a format that reads far
	// into the member twice. If the member is damaged, as by a wrong checksum, the reader must end with an error and
	// not with io.EOF.
	Open func() (io.ReadCloser, error)
}

// beforeMember stands between the URL of an archive and the name of a member, as it does for Java's jar files.
const beforeMember = "!/"

// URL returns the object's URL, for people to read. In an archive, the member's name follows: s3://lake/drop.zip!/a.csv.
func (p Position) URL() string {
	if p.Member == "" {
		return p.Object.URL
	}
	return p.Object.URL + beforeMember + p.Member
}

// Within returns a source for a whole member, which another format can read as it would read an object. The source's
// URL is as [Position.URL] gives it, and its partitions are the outer object's. A member that is read at random is
// held in memory.
//
// Until the next call of Within, [Position.Member] names this member. When the member is read, call done with its
// decoder, or with nil. done closes the decoder, and frees all the memory that the member has claimed.
func (s *Source) Within(m Member) (_ *Source, done func(decoder io.Closer), _ error) {
	o := s.Object
	o.URL, o.Size, o.inArchive = o.URL+beforeMember+m.Name, m.Size, o.inArchive+len(beforeMember+m.Name)
	o.Modified = time.Unix(max(m.Modified.Unix(), 0), 0).UTC() // never zero, which would mean that the store is to be asked
	inner := &Source{
		Object: o, End: m.Size, Strict: s.Strict, Indexing: s.Indexing,
		blob: s.blob, reading: s.reading, scratch: s.scratch, account: s.account, cores: s.cores, onDrop: s.onDrop, letters: s.letters,
		isNew: func(int64) bool { return s.isNew(m.Anchor) }, uncount: func(int64) { s.uncount(m.Anchor) },
	}
	giveBack := func() { s.account.Give(inner.claimed.Swap(0)) }
	bytes, err := member.Open(s, m.Size, m.Open, func(n int64) error { return inner.NewClaim().Reserve(n) })
	if err != nil {
		giveBack()
		return nil, nil, err
	}
	inner.blob, inner.head = bytes, bytes.Head
	inner.newReader = func(start, goal int64) pieceReader { return bytes.Reader(start, goal) }
	inner.body, s.member = &RangeReader{reader: bytes.Reader(0, m.Size)}, m.Name
	return inner, func(decoder io.Closer) {
		defer giveBack()
		defer bytes.Close()
		defer inner.close()
		bytes.Cancel()
		if decoder != nil {
			_ = decoder.Close() // it has only read
		}
	}, nil
}
