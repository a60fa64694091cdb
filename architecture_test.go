package inputformat_test

import (
	"go/build"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/inputformat/inputformat"

func TestOurFormatsAndTheCommandHaveNoPrivileges(t *testing.T) {
	decoding := []string{module + "/internal/magic", module + "/internal/bzip2", module + "/internal/recycle", module + "/internal/structs", module + "/internal/syncmark", module + "/internal/sparktime", module + "/internal/bind", module + "/internal/untyped"}
	tables := []string{module + "/internal/table", module + "/internal/bind"}
	packages := map[string][]string{
		"codec": decoding, "textio": decoding, "parquet": decoding, "seqfile": decoding, "csv": decoding, "jsonl": decoding, "avro": decoding, "awslogs": decoding,
		"delta": tables, "iceberg": tables, "internal/table": {module + "/internal/bind"},
		"tabular": {module + "/internal/bind", module + "/internal/recent", module + "/internal/dates", module + "/internal/expr", module + "/internal/structs"},
		"text":    nil, "auto": nil, "sidefile": nil, "manifest": nil, "local": nil, "cmd/s3input": nil,
	}
	ofFormats, _ := filepath.Glob("*/internal/*")
	for _, dir := range ofFormats {
		if !strings.HasPrefix(dir, "incremental") { // which is no format
			packages[dir] = decoding
		}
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

func TestAProgramLinksOnlyTheTablesThatItImports(t *testing.T) {
	const iceberg, avro, roaring = "github.com/apache/iceberg-go", "github.com/twmb/avro", "github.com/RoaringBitmap/roaring/v2"
	for pkg, unwanted := range map[string][]string{
		"./s3input": {iceberg, avro, roaring}, "./parquet": {iceberg, avro, roaring}, "./delta": {iceberg, avro}, "./auto": {iceberg},
		"./cmd/s3input": {iceberg + "/table"},
	} {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", pkg).Output()
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range unwanted {
			if slices.Contains(strings.Fields(string(out)), path) {
				t.Errorf("%s links %s", pkg, path)
			}
		}
	}
}
