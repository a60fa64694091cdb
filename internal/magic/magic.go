// Package magic tells kinds of data by their first bytes. Each binary format uses it, and so do the codecs, which
// refuse to pass such data off as text.
package magic

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// Binary tells binary data from text in UTF-8, UTF-16 or an 8-bit code page.
func Binary(head []byte) bool {
	if UTF16(head) {
		return false
	}
	head = head[:min(len(head), 512)]
	// Hive separates fields with the lowest control characters.
	isControl := func(b byte) bool { return b >= 0x0e && b < 0x1b || b == 0x1f }
	return bytes.IndexByte(head, 0) >= 0 || slices.ContainsFunc(head, isControl) && !utf8.Valid(head[:max(0, len(head)-utf8.UTFMax)])
}

// UTF16 reports a byte-order mark of UTF-16.
func UTF16(head []byte) bool {
	return bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff"))
}

// SequenceFile needs more than "SEQ" and a version, which could begin a row of Hive text.
func SequenceFile(head []byte) bool {
	rest, ok := bytes.CutPrefix(head, []byte("SEQ"))
	return ok && len(rest) > 0 && rest[0] < '\t' && (rest[0] >= 5 || Binary(head))
}

// Avro holds for a container file. One that is cut short within its first entry has no more to show.
func Avro(head []byte) bool {
	return bytes.HasPrefix(head, []byte("Obj\x01")) && (bytes.Contains(head, []byte("avro.")) || len(head) > 4 && (head[4] < ' ' || Binary(head)))
}

// Parquet holds for encrypted files too.
func Parquet(head []byte) bool {
	return (bytes.HasPrefix(head, []byte("PAR1")) || bytes.HasPrefix(head, []byte("PARE"))) && Binary(head)
}

// ORC must let a word such as ORCHID pass, in text that NUL delimits. A file's first stream follows its three letters
// at once. That begins with a byte that is not printable, unless the file has neither a codec nor an index.
func ORC(head []byte) bool {
	rest, ok := bytes.CutPrefix(head, []byte("ORC"))
	return ok && Binary(head) && slices.ContainsFunc(rest[:min(len(rest), 3)], func(b byte) bool { return b < ' ' || b > '~' })
}

// Zip also holds for an archive with no member, and for one that begins with the marker of spanning.
func Zip(head []byte) bool {
	return len(head) >= 4 && slices.Contains([]string{"PK\x03\x04", "PK\x05\x06", "PK\x07\x08"}, string(head[:4]))
}

// Tar holds for the formats of POSIX and GNU. Older ones have no signature.
func Tar(head []byte) bool {
	const offset = 257
	return len(head) > offset && bytes.HasPrefix(head[offset:], []byte("ustar")) && Binary(head)
}
