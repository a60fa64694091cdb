package state

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
)

// Among ten million URLs, two have one digest with a chance of 4 in 10¹¹.
const entrySize, urlSize = 16, 10

// An Entry stands for one version of an object: a digest of its URL, and then one of its ETag and size.
type Entry [entrySize]byte

// EntryOf returns the entry of an object.
func EntryOf(o inputformat.Object) Entry {
	if o.Table.Change != "" { // a URL starts with no sign, so this is no other object's name
		return EntryOfTableFile(o.Table.Change + " " + o.URL)
	}
	e := EntryOfTableFile(o.URL)
	if o.Table.Format == "" {
		version := sha256.Sum256(fmt.Append(nil, strings.Trim(o.ETag, `"`), " ", o.Size))
		copy(e[urlSize:], version[:])
	}
	return e
}

// EntryOfTableFile is EntryOf for the file of a table, which has only one version.
func EntryOfTableFile(url string) (e Entry) {
	digest := sha256.Sum256([]byte(url))
	copy(e[:urlSize], digest[:])
	return e
}

// compare is bytes.Compare, but sorts in half the time.
func compare(a, b Entry) int {
	if order := cmp.Compare(binary.BigEndian.Uint64(a[:]), binary.BigEndian.Uint64(b[:])); order != 0 {
		return order
	}
	return bytes.Compare(a[:], b[:])
}

// Entries are stored one after another, in no order.
type Entries []Entry

func (all Entries) bytes() []byte {
	data := make([]byte, 0, len(all)*entrySize)
	for _, e := range all {
		data = append(data, e[:]...)
	}
	return data
}

func (all Entries) appendBytes(data []byte) Entries {
	for e := range slices.Chunk(data, entrySize) {
		all = append(all, Entry(e))
	}
	return all
}

// MarshalText implements [encoding.TextMarshaler].
func (all Entries) MarshalText() ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, all.bytes()), nil
}

// UnmarshalText implements [encoding.TextUnmarshaler].
func (all *Entries) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	if err != nil || len(data)%entrySize != 0 {
		return errors.New("its entries are malformed")
	}
	*all = all.appendBytes(data)
	return nil
}

// A Set is sorted entries.
type Set Entries

// Versions returns the bounds of the entries that have the URL of one.
func (s Set) Versions(e Entry) (start, end int) {
	clear(e[urlSize:])
	start, _ = slices.BinarySearchFunc(s, e, compare)
	for end = start; end < len(s) && bytes.Equal(s[end][:urlSize], e[:urlSize]); {
		end++
	}
	return start, end
}
