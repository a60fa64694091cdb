package table

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// schemaFactor is how many times its JSON a schema takes, at most.
const schemaFactor = 8

// fileOf returns what a split says of an object.
func (k *Kind) fileOf(o inputformat.Object) (*File, error) {
	file := &File{Object: o}
	switch {
	case o.Table.Format != k.Name:
		return nil, fmt.Errorf("%w: this range is not part of a table of the format %s", inputformat.ErrBadSplit, k.Name)
	case o.Table.Own == "" && o.Table.Change == "":
		return file, nil
	}
	if err := Resolve(o.Table.Own, file); err != nil {
		return nil, err
	}
	if file.Change.name() != o.Table.Change {
		return nil, fmt.Errorf("%w: it says two things of the change that it is part of", inputformat.ErrBadSplit)
	}
	if !k.HasDeleteFiles && slices.ContainsFunc(file.allDeleted(), func(d Deleted) bool { return d.Deletes != nil && d.Deletes.count() > 0 }) {
		return nil, fmt.Errorf("%w: a table of the format %s has no files of deletes", inputformat.ErrBadSplit, k.Name)
	}
	return file, nil
}

func (k *Kind) filesIn(name FileFormat) (tabular.Files, error) {
	if k.Formats[name] == nil {
		return nil, fmt.Errorf("%w: a table of the format %s has no files in %.20q", inputformat.ErrBadSplit, k.Name, name)
	}
	return k.Formats[name], nil
}

// Resolve reads JSON that came in a split. A field that it does not know might change which rows there are.
func Resolve(text string, v any) error {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(v); err != nil {
		return fmt.Errorf("%w: what it says of its table cannot be read: %w", inputformat.ErrBadSplit, err)
	}
	return nil
}

// schemaOf returns that of the table which a range's object is part of.
func (k *Kind) schemaOf(src *inputformat.Source) (*Schema, error) {
	text := src.Object.Table.Shared
	return inputformat.OnceFor(src, text, func(claim *inputformat.Claim) (_ *Schema, err error) {
		var carried shared
		err = Resolve(text, &carried)
		if err == nil && carried.Schema == nil {
			carried.Schema, err = k.Schema(src.Context(), lakeOf(src), carried.Reference)
		}
		if err != nil {
			return nil, err
		}
		if err := carried.Check(); err != nil {
			return nil, fmt.Errorf("%w: %w", inputformat.ErrBadSplit, err)
		}
		return carried.Schema, claim.Reserve(min(schemaFactor*int64(len(JSON(carried))), claim.MaxScratch()))
	})
}

// Columns returns those of the table which a range's object is part of.
func (k *Kind) Columns(src *inputformat.Source) (tabular.Schema, error) {
	schema, err := k.schemaOf(src)
	if err != nil {
		return nil, err
	}
	return columnsOf(schema.Fields), nil
}

// Open implements [tabular.Files].
func (f Files) Open(src *inputformat.Source) (tabular.File, error) {
	file, err := f.fileOf(src.Object)
	switch {
	case err != nil:
		return nil, err
	case f.AreChanges && file.Change == nil:
		return nil, fmt.Errorf("%w: this range is part of a snapshot, and the format reads changes", inputformat.ErrBadSplit)
	case !f.AreChanges && file.Change != nil:
		err := fmt.Errorf("%w: this range is part of a table's changes, and the format would take its deleted rows for live ones", inputformat.ErrBadSplit)
		return nil, adviseChanges(err, "")
	}
	files, err := f.filesIn(file.Format)
	if err != nil {
		return nil, err
	}
	data, err := f.prepare(src, file)
	if err != nil {
		return nil, err
	}
	if data.stored, err = files.Open(src); err != nil {
		return nil, err
	}
	rows := data.stored.NumRows()
	if rows < 0 {
		rows = file.Rows
	}
	return data, cmp.Or(file.checkRows(src.Object, rows), checkPositions(slices.Concat(data.deleted.positions, data.only.positions), rows))
}

// prepare returns a file with its columns and deletes. The stored file is yet to be opened.
func (k *Kind) prepare(src *inputformat.Source, file *File) (*dataFile, error) {
	schema, err := k.schemaOf(src)
	if err != nil {
		return nil, err
	}
	f := &dataFile{mapping: mapping{schema: schema, partitions: file.Values}, fields: schema.Fields}
	f.deleted, err = k.loadDeletes(src, schema, file.Deleted)
	if err != nil || file.Change == nil {
		return f, err
	}
	f.change, f.fields = *file.Change, file.Change.fieldsIn(schema.Fields)
	if file.Change.Only != nil {
		f.only, err = k.loadDeletes(src, schema, *file.Change.Only)
	}
	return f, err
}

// checkRows tells a file that a tool has rewritten, which has another size but the same rows, from another file.
func (file *File) checkRows(found inputformat.Object, n int64) error {
	isResized := found.ETag != inputformat.AnyETag && file.Rows > 0 // see [tablehook.Table.MayResize]
	if isResized && (n > file.Rows || n < file.Rows && !file.IsOverstated) {
		return fmt.Errorf("%w: it has neither the size that its table's manifest states, nor the %d rows", inputformat.ErrChanged, file.Rows)
	}
	return nil
}
