package table

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// A keySet has the highest sequence number with which each key was deleted.
type keySet map[string]int64

// deletedKeys are the values, in some columns, of the rows that are deleted from one data file.
type deletedKeys struct {
	fields   []Field
	set      keySet
	sequence int64 // of the data file
}

// has takes a row of the key's fields.
func (k deletedKeys) has(key any) bool {
	var buf [64]byte
	sequence, found := k.set[string(appendKey(buf[:0], key))]
	return found && sequence > k.sequence // a commit's keys spare the rows that it adds
}

func (d deleting) keys(c *Common) (deletedKeys, error) {
	if err := d.schema.check(c.Fields); err != nil {
		return deletedKeys{}, fmt.Errorf("%w: %w", inputformat.ErrBadSplit, err)
	}
	set, err := inputformat.OnceFor(d.src, c.key(), func(claim *inputformat.Claim) (keySet, error) { return d.loadKeys(c, claim) })
	return deletedKeys{c.Fields, set, d.Sequence}, err
}

// keyFiles are files of keys, which have some of the table's fields.
type keyFiles struct {
	tabular.Files
	fields []Field
}

func (k keyFiles) Open(src *inputformat.Source) (tabular.File, error) {
	stored, err := k.Files.Open(src)
	return &dataFile{stored: stored, mapping: mapping{schema: &Schema{ByID: true}, needsAll: true}, fields: k.fields}, err
}

func (d deleting) loadKeys(c *Common, claim *inputformat.Claim) (keySet, error) {
	const perKey = 64 // in a map
	rows := func(files tabular.Files) inputformat.Format[tabular.Row] {
		return tabular.Rows(keyFiles{files, c.Fields}, tabular.Choice{})
	}
	set, size := keySet{}, int64(0)
	var key []byte
	err := eachRow(d, c.Files, "", rows, func(row tabular.Row, f DeleteFile) error {
		key = appendKey(key[:0], row)
		last, isKnown := set[string(key)]
		if !isKnown {
			size += perKey + int64(len(key))
		}
		fits, err := reserveInSteps(claim, size)
		if fits && (!isKnown || f.Sequence > last) {
			set[string(key)] = f.Sequence
		}
		return err
	})
	return set, cmp.Or(err, checkFit(claim, size))
}

// appendKey spells values of one type so that only equal ones are alike. A null equals a null.
func appendKey(b []byte, value any) []byte {
	switch v := value.(type) {
	case nil:
		return append(b, 0)
	case int64:
		return binary.AppendVarint(append(b, 1), v)
	case tabular.Row:
		b = append(b, 1)
		for _, field := range v.Values {
			b = appendKey(b, field)
		}
		return b
	}
	text := tabular.Text(value)
	if b, isBytes := value.([]byte); isBytes {
		text = string(b)
	}
	return append(binary.AppendUvarint(b, uint64(len(text))+1), text...)
}
