package manifest

import (
	"fmt"
	"path"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/local"
)

// An export lies below this directory. An incremental one has its data in the one that all share:
//
//	AWSDynamoDB/ID/manifest-summary.json
//	AWSDynamoDB/ID/manifest-files.json
//	AWSDynamoDB/ID/data/…    AWSDynamoDB/data/…
const exports = "/AWSDynamoDB/"

func exportSummary(url string) inputformat.Format[entry] {
	return inputformat.Map(jsonl.Values[struct{}]{Shape: jsonl.Concatenated}, func(_ *struct{}, e *entry) error {
		e.url, e.isManifest = dirOf(url)+"manifest-files.json", true
		if e.url == url {
			return fmt.Errorf("%w: this is the summary of an export, under the name of its list of files", inputformat.ErrCorrupt)
		}
		return nil
	})
}

func exportedFiles(url string) inputformat.Format[entry] {
	type file struct{ DataFileS3Key string }
	return inputformat.Map(jsonl.Values[file]{Shape: jsonl.Concatenated}, func(f *file, e *entry) error {
		if f.DataFileS3Key == "" {
			return fmt.Errorf("%w: an entry has no dataFileS3Key", inputformat.ErrCorrupt)
		}
		e.url = exported(url, "/"+f.DataFileS3Key)
		return nil
	})
}

// exported goes by where the manifest lies, so that a copy of an export reads its own files.
func exported(manifest, key string) string {
	here, there := strings.LastIndex(manifest, exports), strings.LastIndex(key, exports)
	switch {
	case here >= 0 && there >= 0:
		return manifest[:here] + key[there:]
	case there >= 0, strings.HasPrefix(manifest, local.Scheme):
		return dirOf(manifest) + "data/" + path.Base(key)
	}
	return inputformat.Object{URL: manifest}.Dirs()[0] + key[1:]
}

func dirOf(url string) string { return url[:strings.LastIndexByte(url, '/')+1] }
