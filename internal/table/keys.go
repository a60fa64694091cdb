package table

import (
	"cmp"
	"encoding/binary"
	"fmt"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/tabular"
)

// A keySet has the highest sequence number with which each key was deleted.
type keySet map[string]int64

func (d deleting) keys(c *Common) (tabular.Keys, error) {
	columns, err := d.schema.columns(c.Fields, d.file.Values)
	if err != nil {
		return tabular.Keys{}, fmt.Errorf("%w: %w", inputformat.ErrBadSplit, err)
	}
	set, err := inputformat.OnceFor(d.src, c.key(), func(claim *inputformat.Claim) (keySet, error) { return d.loadKeys(c, claim) })
	return tabular.Keys{Columns: columns, Has: func(row tabular.Row) bool {
		var buf [64]byte
		sequence, found := set[string(appendKey(buf[:0], row))]
		return found && sequence > d.Sequence // a commit's keys spare the rows that it adds
	}}, err
}

func (d deleting) loadKeys(c *Common, claim *inputformat.Claim) (keySet, error) {
	const perKey = 64                             // in a map
	columns, _ := d.schema.columns(c.Fields, nil) // keys has checked them
	viewer := func(*inputformat.Source) (*tabular.View, error) {
		return &tabular.View{Columns: columns, ByID: true, NeedsAll: true}, nil
	}
	set, size := keySet{}, int64(0)
	var key []byte
	err := eachRow(d.src, c.Files, "", parquet.Rows{}.Through(viewer), d.kind.Avro.Rows(viewer), func(row tabular.Row, f DeleteFile) error {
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
