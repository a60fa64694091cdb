// These tests hold the project's structure. They fail if:
//
//   - the root gains a file that is not on the list below or not in the tour of doc.go, or a root file passes 400
//     lines;
//   - Layout gains a field, or the root, sink or tabular exports more names than allowed;
//   - a format or the command imports an internal package that it is not allowed;
//   - a program links a table's libraries without needing them;
//   - our tests add Docker, Arrow, gRPC or Parquet to the go.sum of a user who does not link them.
//
// Most tests lie beside their package. But "go mod tidy" takes in the tests of every package that a program imports,
// so a test's modules end up in each user's go.sum. Tests that need large modules therefore lie in packages that no
// user imports:
//
//	internal/roottest              the root package's tests, which read every format
//	incremental/internal/jobtest   the tests of incremental, which read tables and start MinIO
//	orc/internal/orctest           the tests of orc, which also read Parquet or tables;
//	                               archive, sink and toarrow have such a package too
//	internal/minio_test            the tests against a real MinIO, also those of s3lambda
//	internal/meaning               one table of conditions and structs, held against every format

package inputformat_test

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
)

const module = "github.com/inputformat/inputformat"

func sourceFiles(t *testing.T, dir string) []string {
	pkg, err := build.ImportDir(dir, 0)
	if err != nil {
		t.Fatal(err)
	}
	return pkg.GoFiles
}

// New machinery belongs under internal/. A new file in the root needs a place in the tour of doc.go.
func TestTheRootHasOnlyItsContractsAndStages(t *testing.T) {
	const mostLines = 400
	want := strings.Fields("doc input store format mapping source dropped member tasks pipeline split errors filter condition listing tables plan shard rangereader reader turn early job scan index privilege")
	tour, _ := os.ReadFile("doc.go")
	for _, name := range sourceFiles(t, ".") {
		text, _ := os.ReadFile(name)
		if lines := bytes.Count(text, []byte("\n")); !slices.Contains(want, strings.TrimSuffix(name, ".go")) || lines > mostLines {
			t.Errorf("the root has %s, of %d lines", name, lines)
		}
		if name != "doc.go" && !bytes.Contains(tour, []byte(name)) {
			t.Errorf("the tour leaves out %s", name)
		}
	}
	if n := reflect.TypeFor[inputformat.Layout]().NumField(); n > 10 {
		t.Errorf("Layout has %d fields", n)
	}
}

// exportedNames counts constants, variables, functions, types, methods and fields.
func exportedNames(t *testing.T, dir string) (n int) {
	count := func(names ...*ast.Ident) {
		n += len(slices.DeleteFunc(slices.Clone(names), func(name *ast.Ident) bool { return !name.IsExported() }))
	}
	for _, name := range sourceFiles(t, dir) {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.FileExports(file)
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				if node.Recv == nil || isExportedType(node.Recv.List[0].Type) {
					count(node.Name)
				}
				return false
			case *ast.ValueSpec:
				count(node.Names...)
				return false
			case *ast.TypeSpec:
				count(node.Name)
				node.TypeParams = nil
			case *ast.Field:
				count(node.Names...)
				return false
			case *ast.FuncType:
				return false
			}
			return true
		})
	}
	return n
}

func isExportedType(receiver ast.Expr) bool {
	for node := range ast.Preorder(receiver) {
		if name, isName := node.(*ast.Ident); isName {
			return name.IsExported()
		}
	}
	return false
}

// Raise a figure only for a name that users need.
func TestThePublicAPIDoesNotGrowUnnoticed(t *testing.T) {
	for dir, most := range map[string]int{".": 367, "sink": 75, "tabular": 181} {
		if n := exportedNames(t, dir); n > most {
			t.Errorf("%s exports %d names", dir, n)
		}
	}
}

// The built-in formats list, fetch and claim memory through the public API alone, as a user's format does. The map
// gives the packages under internal/ that each may import.
func TestOurFormatsAndTheCommandHaveNoPrivileges(t *testing.T) {
	const decoding = "batch bind bzip2 footprint magic recycle simd sparktime structs syncmark untyped variant"
	allowed := map[string]string{
		"codec": decoding, "parquet": decoding, "orc": decoding, "seqfile": decoding, "csv": decoding, "jsonl": decoding, "avro": decoding, "awslogs": decoding,
		"textio":  decoding + " runner",
		"tabular": "batch bind dates expr recent structs tablehook",
		"delta":   "bind table", "iceberg": "bind expr table", "internal/table": "variant",
		"archive": "committed fault glob magic", "toarrow": "bind", "parser": "",
		"text": "", "auto": "", "sidefile": "", "manifest": "", "local": "atomicfile fault", "cmd/s3input": "",
	}
	ofFormats, _ := filepath.Glob("*/internal/*")
	for _, dir := range ofFormats {
		if !strings.HasPrefix(dir, "incremental") && !strings.HasPrefix(dir, "sink") { // which are no formats
			allowed[dir] = decoding
		}
	}
	for dir, names := range allowed {
		pkg, err := build.ImportDir(dir, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range pkg.Imports {
			if name, isInternal := strings.CutPrefix(path, module+"/internal/"); isInternal && !slices.Contains(strings.Fields(names), name) {
				t.Errorf("%s imports %s", dir, path)
			}
		}
	}
}

func goList(t *testing.T, args ...string) []string {
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

// For example, a program that reads Delta must not link iceberg-go.
func TestAProgramLinksOnlyTheTablesThatItImports(t *testing.T) {
	const iceberg, avro, roaring = "github.com/apache/iceberg-go", "github.com/twmb/avro", "github.com/RoaringBitmap/roaring/v2"
	const arrow = "github.com/apache/arrow-go/v18/arrow/array"
	for pkg, unwanted := range map[string][]string{
		"./s3input": {iceberg, avro, roaring}, "./parquet": {iceberg, avro, roaring}, "./delta": {iceberg, avro}, "./auto": {iceberg, arrow},
		"./cmd/s3input": {iceberg + "/table"}, "./orc": {iceberg, avro, roaring, arrow}, "./s3lambda": {"github.com/parquet-go/parquet-go"},
	} {
		linked := goList(t, "-deps", pkg)
		for _, path := range unwanted {
			if slices.Contains(linked, path) {
				t.Errorf("%s links %s", pkg, path)
			}
		}
	}
}

func TestORCNeedsNoZoneFiles(t *testing.T) {
	if !slices.Contains(goList(t, "-deps", "./orc"), "time/tzdata") {
		t.Error("package orc does not link time/tzdata, and Lambda may have no zone files")
	}
}

// The comment at the top of this file says where a test that needs a large module belongs.
func TestOurTestsAddNoLargeModuleToAUsersGoSum(t *testing.T) {
	large := []string{"github.com/testcontainers/", "github.com/moby/", "github.com/apache/", "google.golang.org/grpc", "github.com/parquet-go/parquet-go"}
	largeAmong := func(args ...string) []string {
		found := map[string]bool{}
		for _, path := range goList(t, append([]string{"-deps", "-f", "{{with .Module}}{{.Path}}{{end}}"}, args...)...) {
			if slices.ContainsFunc(large, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) {
				found[path] = true
			}
		}
		return slices.Sorted(maps.Keys(found))
	}
	for _, imports := range []string{"./s3input ./s3lambda ./incremental ./sink/tojsonl ./sink/tocsv ./text ./csv ./jsonl ./avro ./orc ./archive ./parser ./seqfile ./awslogs ./s3test", "./auto ./manifest", "./toarrow"} {
		ours := slices.DeleteFunc(goList(t, append([]string{"-deps"}, strings.Fields(imports)...)...), func(path string) bool { return !strings.HasPrefix(path, module) })
		if linked, withTests := largeAmong(ours...), largeAmong(append([]string{"-test"}, ours...)...); !slices.Equal(linked, withTests) {
			t.Errorf("a user of %s needs %q, and our tests make that %q", imports, linked, withTests)
		}
	}
}
