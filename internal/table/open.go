package table

import (
	"cmp"
	"encoding/json"
	"fmt"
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
	case o.Table.Own == "":
		return file, nil
	}
	if err := Resolve(o.Table.Own, file); err != nil {
		return nil, err
	}
	if !k.HasDeleteFiles && file.Deletes != nil && file.Deletes.count() > 0 {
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
func (k *Kind) Open(src *inputformat.Source) (tabular.File, error) {
	file, err := k.fileOf(src.Object)
	if err != nil {
		return nil, err
	}
	files, err := k.filesIn(file.Format)
	if err != nil {
		return nil, err
	}
	schema, err := k.schemaOf(src)
	if err != nil {
		return nil, err
	}
	f := &dataFile{mapping: mapping{schema: schema, partitions: file.Values}, fields: schema.Fields}
	if err := k.loadDeletes(src, file, f); err != nil {
		return nil, err
	}
	if f.stored, err = files.Open(src); err != nil {
		return nil, err
	}
	rows := f.stored.NumRows()
	if rows < 0 {
		rows = file.Rows
	}
	return f, cmp.Or(file.checkRows(src.Object, rows), checkPositions(f.positions, rows))
}

func (k *Kind) loadDeletes(src *inputformat.Source, file *File, to *dataFile) (err error) {
	deletes := file.Deletes
	if file.Reference != "" {
		deletes, err = k.Deletes(src, lakeOf(src), file.Reference)
	}
	if err != nil || deletes == nil {
		return err
	}
	return deleting{deletes, k, src, to.schema}.load(to)
}

// checkRows tells a file that a tool has rewritten, which has another size but the same rows, from another file.
func (file *File) checkRows(found inputformat.Object, n int64) error {
	isResized := found.ETag != inputformat.AnyETag && file.Rows > 0 // see [tablehook.Table.MayResize]
	if isResized && (n > file.Rows || n < file.Rows && !file.IsOverstated) {
		return fmt.Errorf("%w: it has neither the size that its table's manifest states, nor the %d rows", inputformat.ErrChanged, file.Rows)
	}
	return nil
}
