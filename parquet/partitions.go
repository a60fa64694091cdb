package parquet

import (
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/inputformat/inputformat"
)

// partitionsOf returns an object's partitions as a row, which is empty unless they are wanted.
func partitionsOf(o inputformat.Object, wanted bool) (row Row) {
	if !wanted {
		return row
	}
	for _, p := range o.Partitions() {
		var value any
		if !p.Null {
			value = p.Value
		}
		row.Names, row.Values = append(row.Names, p.Key), append(row.Values, value)
	}
	return row
}

// partitioned is a decoder whose rows have partitions among their columns.
type partitioned struct {
	*decoder
	template Row   // holds the partitions
	places   []int // in that, of the file's columns
}

// withPartitions gives rows the named columns, and after them any other partitions.
func withPartitions(rows *decoder, names []string, partitions Row) inputformat.Decoder[Row] {
	if len(partitions.Names) == 0 {
		return rows
	}
	d := &partitioned{decoder: rows, template: Row{Names: slices.Clone(names)}}
	for _, key := range partitions.Names {
		if findName(d.template.Names, key) < 0 {
			d.template.Names = append(d.template.Names, key)
		}
	}
	for _, name := range d.template.Names {
		d.template.Values = append(d.template.Values, partitions.Get(name))
	}
	for _, name := range rows.row.names {
		d.places = append(d.places, slices.Index(d.template.Names, name))
	}
	return d
}

func (d *partitioned) Next(row *Row) (int64, error) {
	var stored Row
	anchor, err := d.decoder.Next(&stored)
	if err != nil {
		return anchor, err
	}
	*row = Row{Names: d.template.Names, Values: slices.Clone(d.template.Values)}
	for i, place := range d.places {
		row.Values[place] = stored.Values[i]
	}
	return anchor, nil
}

// partitionText is the value of a partition, which takes the type of its field.
type partitionText string

// as returns the value that a column of a fitting type would hold.
func (p partitionText) as(t reflect.Type) any {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	text, zero := string(p), reflect.Zero(t)
	switch {
	case zero.CanInt(), zero.CanUint(), zero.CanFloat():
		return Decimal(text)
	case t.Kind() == reflect.Bool:
		if b, err := strconv.ParseBool(text); err == nil {
			return b
		}
	case t.ConvertibleTo(reflect.TypeFor[time.Time]()):
		for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339} {
			if moment, err := time.Parse(layout, text); err == nil {
				return moment
			}
		}
	}
	return text
}
