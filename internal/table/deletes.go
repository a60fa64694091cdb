package table

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/tabular"
)

// Deletes say which rows of one data file are gone.
type Deletes struct {
	Vector *Vector `json:"vector,omitempty"`
	// Positions are files of [Position]s, in which the data file is called Path.
	Positions []DeleteFile `json:"positions,omitempty"`
	Path      string       `json:"path,omitempty"`
	Keys      []KeyFiles   `json:"keys,omitempty"`
}

// A DeleteFile is in Parquet or Avro.
type DeleteFile struct {
	URL    string `json:"url"`
	Size   int64  `json:"size"`
	IsAvro bool   `json:"avro,omitempty"`
}

// KeyFiles delete the rows that equal one of theirs in some columns.
type KeyFiles struct {
	Fields []Field      `json:"fields"`
	Files  []DeleteFile `json:"files"`
}

// A Position is a row of a file of position deletes.
type Position struct{ Pos int64 }

// deleting loads the deletes of one range.
type deleting struct {
	*Kind
	src    *inputformat.Source
	schema *Schema
	file   *File
}

func (d deleting) apply(deletes *Deletes, view *tabular.View) error {
	for _, keys := range deletes.Keys {
		columns, err := d.schema.columns(keys.Fields, d.file.Values)
		if err != nil {
			return fmt.Errorf("%w: %w", inputformat.ErrBadSplit, err)
		}
		// The data files of a partition mostly have the same ones.
		set, err := inputformat.OnceFor(d.src, jsonOf(keys), func(claim *inputformat.Claim) (keySet, error) { return d.loadKeys(keys, claim) })
		if err != nil {
			return err
		}
		view.Keys = append(view.Keys, tabular.Keys{Columns: columns, Has: set.has})
	}
	if deletes.Vector == nil && deletes.Positions == nil {
		return nil
	}
	key := jsonOf(Deletes{Vector: deletes.Vector, Positions: deletes.Positions, Path: deletes.Path})
	rows, err := inputformat.OnceFor(d.src, key, func(claim *inputformat.Claim) (*roaring64.Bitmap, error) {
		if deletes.Vector != nil {
			return deletes.Vector.load(d.src, claim)
		}
		return d.loadPositions(deletes, claim)
	})
	view.Unmark = func(first int64, marks []bool) {
		deleted := rows.Iterator()
		deleted.AdvanceIfNeeded(uint64(first))
		for deleted.HasNext() && deleted.PeekNext() < uint64(first)+uint64(len(marks)) {
			marks[deleted.Next()-uint64(first)] = false
		}
	}
	return err
}

// eachRow calls use with the rows of some files, whichever of the two formats they are in.
func eachRow[T any](d deleting, files []DeleteFile, where inputformat.Selection, asParquet, asAvro inputformat.Format[T], use func(T) error) error {
	for _, isAvro := range []bool{false, true} {
		var objects []inputformat.Object
		for _, f := range files {
			if f.IsAvro == isAvro {
				objects = append(objects, inputformat.Object{URL: f.URL, Size: f.Size, ETag: inputformat.AnyETag, Where: where})
			}
		}
		for row, err := range Read(d.src.Context(), lakeOf(d.src), map[bool]inputformat.Format[T]{false: resizing[T]{asParquet}, true: asAvro}[isAvro], objects...) {
			if err == nil {
				err = At(row.Object.URL, use(row.Record))
			}
			if err != nil {
				return fmt.Errorf("its deletes: %w", err)
			}
		}
	}
	return nil
}

// resizing is for Parquet files of deletes. Tools that move a table rewrite the paths in them,
// and leave their old sizes in the manifests.
type resizing[T any] struct{ inputformat.Format[T] }

func (f resizing[T]) Layout(o inputformat.Object, head []byte) inputformat.Layout {
	layout := f.Format.Layout(o, head)
	layout.Resizes = true
	return layout
}

func (d deleting) loadPositions(deletes *Deletes, claim *inputformat.Claim) (*roaring64.Bitmap, error) {
	const measureEach = 1 << 16
	rows, added := roaring64.New(), 0
	where := inputformat.Selection(jsonOf(inputformat.Condition{Operator: "=", Column: "file_path", Values: []string{deletes.Path}}))
	err := eachRow(d, deletes.Positions, where, parquet.Structs[Position]{}, d.avro().Positions, func(p Position) error {
		rows.Add(uint64(p.Pos))
		added++
		if added%measureEach == 0 {
			return claim.Reserve(int64(rows.GetSizeInBytes()))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return rows, claim.Reserve(int64(rows.GetSizeInBytes()))
}

// avro returns no formats for a kind that has none, and then reading such a file is an error.
func (k *Kind) avro() Readers {
	if k.Avro == nil {
		return Readers{Rows: func(tabular.Viewer) inputformat.Format[tabular.Row] { return nil }}
	}
	return *k.Avro
}

// A keySet has the rows of some [KeyFiles].
type keySet map[string]struct{}

func (d deleting) loadKeys(keys KeyFiles, claim *inputformat.Claim) (keySet, error) {
	columns, _ := d.schema.columns(keys.Fields, nil) // apply has checked them
	viewer := func(*inputformat.Source) (*tabular.View, error) {
		return &tabular.View{Columns: columns, ByID: true}, nil
	}
	const perKey, step = 56, 256 << 10 // in a map, and what is claimed at a time
	set, size := keySet{}, int64(0)
	var key []byte
	return set, eachRow(d, keys.Files, "", parquet.Rows{}.Through(viewer), d.avro().Rows(viewer), func(row tabular.Row) error {
		key = appendKey(key[:0], row)
		if _, isKnown := set[string(key)]; !isKnown {
			set[string(key)], size = struct{}{}, size+perKey+int64(len(key))
		}
		return claim.Reserve(min(size+step-size%step, 2*size))
	})
}

func (s keySet) has(row tabular.Row) bool {
	var buf [64]byte
	_, found := s[string(appendKey(buf[:0], row))]
	return found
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

// AddKeys adds a file of equality deletes on some fields.
func (d *Deletes) AddKeys(fields []Field, file DeleteFile) {
	// The fields of one set of ids are shared.
	i := slices.IndexFunc(d.Keys, func(keys KeyFiles) bool { return &keys.Fields[0] == &fields[0] })
	if i < 0 {
		i, d.Keys = len(d.Keys), append(d.Keys, KeyFiles{Fields: fields})
	}
	d.Keys[i].Files = append(d.Keys[i].Files, file)
}
