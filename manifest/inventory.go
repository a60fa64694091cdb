package manifest

import (
	"context"
	"fmt"
	"iter"
	"net/url"
	"strings"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/orc"
	"github.com/inputformat/inputformat/parquet"
)

// An inventory is the manifest.json of S3 Inventory. Its files list the objects.
type inventory struct {
	SourceBucket, DestinationBucket string
	FileFormat, FileSchema          string
	Files                           []struct{ Key string }

	url string
}

func inventoryAt(url string) inputformat.Format[entry] {
	document := jsonl.Values[inventory]{Shape: jsonl.Concatenated, MaxLength: inputformat.DefaultMaxRecord}
	return inputformat.Map(document, func(i *inventory, e *entry) error {
		e.inventory = new(*i)
		e.inventory.url = url
		switch {
		case i.Files == nil || i.DestinationBucket == "" || i.FileFormat == "":
			return fmt.Errorf("%w: an inventory's manifest needs a destinationBucket, a fileFormat and files", inputformat.ErrCorrupt)
		case !i.isIn("CSV") && !i.isIn("Parquet") && !i.isIn("ORC"):
			return fmt.Errorf("%w: this inventory is in %.20q; have S3 write it as CSV, ORC or Parquet", inputformat.ErrUnsupported, i.FileFormat)
		}
		return nil
	})
}

func (i *inventory) isIn(format string) bool { return strings.EqualFold(i.FileFormat, format) }

// listed is a row of an inventory. All but its first two fields are the owner's choice.
type listed struct {
	Bucket         string    `csv:"Bucket" parquet:"bucket" orc:"bucket"`
	Key            string    `csv:"Key" parquet:"key" orc:"key"`
	Size           *int64    `csv:"Size,allowmissing" parquet:"size,allowmissing" orc:"size,allowmissing"`
	ETag           string    `csv:"ETag,allowmissing" parquet:"e_tag,allowmissing" orc:"e_tag,allowmissing"`
	Modified       time.Time `csv:"LastModifiedDate,omitempty,allowmissing" parquet:"last_modified_date,allowmissing" orc:"last_modified_date,allowmissing"`
	IsLatest       *bool     `csv:"IsLatest,allowmissing" parquet:"is_latest,allowmissing" orc:"is_latest,allowmissing"`
	IsDeleteMarker bool      `csv:"IsDeleteMarker,omitempty,allowmissing" parquet:"is_delete_marker,allowmissing" orc:"is_delete_marker,allowmissing"`
}

func (l *listed) isCurrent() bool { return !l.IsDeleteMarker && (l.IsLatest == nil || *l.IsLatest) }

func (l *listed) object() inputformat.Object {
	o := inputformat.Object{URL: "s3://" + l.Bucket + "/" + l.Key, Modified: l.Modified}
	if l.Size != nil && l.ETag != "" {
		o.Size, o.ETag = *l.Size, `"`+strings.Trim(l.ETag, `"`)+`"` // as a listing has it
	}
	return o
}

func (i *inventory) format() inputformat.Format[listed] {
	if i.isIn("Parquet") {
		return parquet.Structs[listed]{}
	}
	if i.isIn("ORC") {
		return orc.Structs[listed]{}
	}
	names := strings.Fields(strings.ReplaceAll(i.FileSchema, ",", " "))
	rows := csv.Structs[listed]{Rows: csv.Rows{Separator: ',', Names: names, NoHeader: true}}
	return inputformat.Map(rows, func(encoded, l *listed) (err error) {
		*l = *encoded
		l.Key, err = url.QueryUnescape(encoded.Key) // only CSV has them so
		if err != nil {
			return fmt.Errorf("%w: the key %.200q is not URL-encoded", inputformat.ErrCorrupt, encoded.Key)
		}
		return nil
	})
}

// lists is the manifest of the inventory's own files.
func (i *inventory) lists(context.Context, inputformat.Store, inputformat.Tuning) iter.Seq2[inputformat.Object, error] {
	bucket := i.DestinationBucket[strings.LastIndexByte(i.DestinationBucket, ':')+1:] // it is an ARN
	return func(yield func(inputformat.Object, error) bool) {
		for _, file := range i.Files {
			if !yield(inputformat.Object{URL: "s3://" + bucket + "/" + file.Key, Named: true}, nil) {
				return
			}
		}
	}
}

func (r *reader) readInventory(ctx context.Context, i *inventory) error {
	in := &inputformat.Input[listed]{Store: r.store, Format: i.format(), Manifest: i.lists, Tuning: r.tuning}
	for row, err := range in.Records(ctx) {
		if err != nil {
			return fmt.Errorf("reading the inventory: %w", err)
		}
		if row.isCurrent() {
			r.emit(row.object())
		}
		if r.isStopped {
			break
		}
	}
	return nil
}
