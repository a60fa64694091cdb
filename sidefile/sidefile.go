// Package sidefile recognises the files that AWS's services write beside their data, and that hold
// no records:
//
//	Writer        Files                                             Recognised by
//	Athena        *.csv.metadata, *.txt.metadata,                   name
//	              QUERY-ID.metadata, QUERY-ID-manifest.csv
//	Redshift      *manifest                                         name and first bytes
//	DynamoDB      manifest-summary.json, manifest-files.json,       name and first bytes
//	              and their checksums
//	S3 Inventory  manifest.json, manifest.checksum, symlink.txt     name and first bytes
//
// The formats of packages auto, csv, jsonl, parquet, orc and avro leave these files out, and count
// them in [inputformat.Stats.LeftOut]. In an input without filters, paths that match only side
// files are an error. To read a side file, name it in full or set [inputformat.Input.Raw].
//
// A format of your own leaves side files out by setting [inputformat.Layout.Screen] to [Screen].
package sidefile

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/inputformat/inputformat"
)

// A kind is known by its name. If ordinary data could have that too, its first
// bytes must confirm it.
type kind struct{ name, head *regexp.Regexp }

const (
	queryID  = `[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`
	checksum = `^([[:xdigit:]]{32}|[\w+/]{22}==)\s*$`
	headSize = 256
)

var re = regexp.MustCompile

var kinds = []kind{
	{name: re(`\.(csv|txt)\.metadata$|^` + queryID + `(\.metadata|-manifest\.csv)$`)},
	{re(`manifest$`), re(`^\s*\{\s*"entries"\s*:\s*\[\s*(\{\s*"url"|\])`)},
	{re(`^manifest-summary\.json$`), re(`"exportArn"`)},
	{re(`^manifest-files\.json$`), re(`"dataFileS3Key"`)},
	{re(`^manifest\.json$`), re(`"sourceBucket"`)},
	{re(`^symlink\.txt$`), re(`^s3[an]?://`)},
	{re(`^manifest(-summary|-files)?\.(md5|checksum)$`), re(checksum)},
}

// Screen leaves out side files. It costs a request only for an object that has
// the name of a manifest.
func Screen(s *inputformat.Screening, o inputformat.Object) inputformat.Test {
	name := o.URL[strings.LastIndexByte(o.URL, '/')+1:]
	mayBeOne := strings.Contains(name, "manifest") || strings.HasSuffix(name, ".metadata") || name == "symlink.txt"
	if o.Size == 0 || !mayBeOne {
		return nil
	}
	for _, k := range kinds {
		if k.name.MatchString(name) {
			return func(ctx context.Context) (bool, error) { return k.isData(ctx, s, o) }
		}
	}
	return nil
}

func (k kind) isData(ctx context.Context, s *inputformat.Screening, o inputformat.Object) (bool, error) {
	if k.head == nil {
		return false, nil
	}
	head, err := s.Head(ctx, o, headSize)
	for _, lasting := range []error{inputformat.ErrNotFound, inputformat.ErrArchived, inputformat.ErrChanged, inputformat.ErrDenied, inputformat.ErrCorrupt} {
		if errors.Is(err, lasting) { // for its reader to report
			return true, nil
		}
	}
	return !k.head.Match(head), err
}
