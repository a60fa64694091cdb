package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func TestTheAdviceGivesTheRightRecords(t *testing.T) {
	srv := lake(t)
	for _, c := range []struct{ name, data, advice, value, want string }{
		{"a.csv", "Report\n\na;b\n1;2\n", "--skip-header 2", "", `{"a":"1","b":"2"}`},
		{"a.csv", "price\n1,5\n", "--separator", "|", `{"price":"1,5"}`},
		{"a.csv", "1\x012\n", "--dialect hive", "", `{"c1":"1","c2":"2"}`},
		{"a.csv", "a,b\n,\n1,2\n", "--empty-rows skip", "", `{"a":"1","b":"2"}`},
		{"a.csv", "a,b\n,\n", "--empty-rows keep", "", `{"a":"","b":""}`},
		{"a.csv", "a,b\n1\n", "--ragged", "", `{"a":"1","b":null}`},
		{"a.csv", "a,b\n1,\"2\n", "--no-quotes", "", `{"a":"1","b":"\"2"}`},
		{"a.csv", "a,b\n1,\"\\\"2\"\n", "--escape", `\`, `{"a":"1","b":"\"2"}`},
		{"a.csv", "1,1\n", "--no-header", "", `{"c1":"1","c2":"1"}`},
		{"a.csv", "a\n\xe9\n", "--encoding", "windows-1252", `{"a":"é"}`},
		{"a.csv", "a\x00\n\x001\x00", "--encoding", "UTF-16LE", `{"a":"1"}`},
		{"a.json", `{"Records":[1],"more":2}`, "--json-field Records", "", "1"},
		{"a.json", `{"Records":[1],"more":2}`, "--json-shape concatenated", "", `{"Records":[1],"more":2}`},
	} {
		url := "s3://lake/" + c.name
		srv.Put(url, []byte(c.data))
		if got := invoke(t, "", "cat", url); got.status != exitFailed || !strings.Contains(got.stderr, "use "+c.advice) {
			t.Errorf("%q: got %+v, want the advice %s", c.data, got, c.advice)
		}
		if got := invoke(t, "", strings.Fields("cat "+url+" "+c.advice+" "+c.value)...); got.stdout != c.want+"\n" {
			t.Errorf("%q with %s: got %+v", c.data, c.advice, got)
		}
	}
}

// The library's sources are the one complete list of its messages and remedies.
func TestTheLibraryNamesNoFlagAndEachRemedyHasOne(t *testing.T) {
	flags := catVerb().command().Flags()
	onlyInGo := map[string]bool{"Assume": true, "the option allowmissing in the field's tag": true, "AllowMissing": true}
	flagInText := regexp.MustCompile(`(^|[ (])--[a-z]+(-[a-z]+)*([ ),.;]|$)`)
	var files []string
	for dir := range strings.FieldsSeq(". internal/* auto codec csv jsonl local manifest parquet s3input s3lambda seqfile text textio") {
		found, _ := filepath.Glob("../../" + dir + "/*.go")
		files = append(files, found...)
	}
	fields := 0
	for _, path := range files {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		for node := range ast.Preorder(file) {
			if text := literal(node); flagInText.MatchString(text) {
				t.Errorf("%s names a flag: %s", path, text)
			}
			pair, isPair := node.(*ast.KeyValueExpr)
			if !isPair || !isIdent(pair.Key, "Field") || literal(pair.Value) == "" || literal(pair.Value) == "entries" {
				continue
			}
			fields++
			if field := literal(pair.Value); !onlyInGo[field] && flags.Lookup(flagsByField[field]) == nil {
				t.Errorf("%s advises %s, for which there is no flag", path, field)
			}
		}
	}
	if fields < len(flagsByField) {
		t.Errorf("only %d remedies were found", fields)
	}
}

func literal(node ast.Node) (text string) {
	if lit, ok := node.(*ast.BasicLit); ok && lit.Kind == token.STRING {
		text, _ = strconv.Unquote(lit.Value)
	}
	return text
}

func isIdent(node ast.Node, name string) bool {
	ident, ok := node.(*ast.Ident)
	return ok && ident.Name == name
}
