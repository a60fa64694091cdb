package inputformat_test

import (
	"go/build"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/inputformat/inputformat"

func TestOurFormatsAndTheCommandHaveNoPrivileges(t *testing.T) {
	decoding := []string{module + "/internal/magic", module + "/internal/bzip2", module + "/internal/recycle", module + "/internal/structs"}
	packages := map[string][]string{
		"codec": decoding, "textio": decoding, "parquet": decoding, "seqfile": decoding, "csv": decoding, "jsonl": decoding,
		"text": nil, "tabular": nil, "auto": nil, "sidefile": nil, "manifest": nil, "local": nil, "cmd/s3input": nil,
	}
	ofFormats, _ := filepath.Glob("*/internal/*")
	for _, dir := range ofFormats {
		packages[dir] = decoding
	}
	for dir, allowed := range packages {
		pkg, err := build.ImportDir(dir, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range pkg.Imports {
			if strings.HasPrefix(path, module+"/internal/") && !slices.Contains(allowed, path) {
				t.Errorf("%s imports %s", dir, path)
			}
		}
	}
}
