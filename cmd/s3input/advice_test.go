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
	const sparks = "part-00000-81b365a6-1558-4c47-9cb8-ab0bf2a25f14-c000.csv"
	glued := strings.Repeat("{}\n", 3000) + strings.Repeat(`{"a":"`+strings.Repeat("x", 6000)+`"}`, 2)
	for _, c := range []struct {
		name, data string
		flags      string
		advice     []string // each follows the one before; a value after = is the user's choice
		want       string
	}{
		{"a.csv", "Report\n\na;b\n1;2\n", "", []string{"--skip-header 2"}, `{"a":"1","b":"2"}`},
		{"a.csv", "price\n1,5\n", "", []string{"--separator=|"}, `{"price":"1,5"}`},
		{"a.csv", "1\x012\n", "", []string{"--dialect hive"}, `{"c1":"1","c2":"2"}`},
		{"a.csv", "a,b\n,\n1,2\n", "", []string{"--empty-rows skip"}, `{"a":"1","b":"2"}`},
		{"a.csv", "a,b\n,\n", "", []string{"--empty-rows keep"}, `{"a":"","b":""}`},
		{"a.csv", "a\n\n1\n", "", []string{"--empty-rows skip"}, `{"a":"1"}`},
		{"a.csv", "a\n\n1\n", "", []string{"--empty-rows keep"}, `{"a":""} {"a":"1"}`},
		{"a.csv", "a,b\n1\n", "", []string{"--ragged"}, `{"a":"1","b":null}`},
		{"a.csv", "a,b\n1,\"2\n", "", []string{"--no-quotes"}, `{"a":"1","b":"\"2"}`},
		{"a.csv", "a,b\n1,\"\\\"2\"\n", "", []string{`--escape '\'`}, `{"a":"1","b":"\"2"}`},
		{"a.csv", "a,b\nC:\\tmp,\"\\\"2\"\n", "", []string{"--dialect spark"}, `{"a":"C:\\tmp","b":"\"2"}`},
		{"a.csv", "1,C:\\tmp\n2,\"5\\\"\"\n", "", []string{"--no-header", "--dialect spark"}, `{"c1":"1","c2":"C:\\tmp"} {"c1":"2","c2":"5\""}`},
		{sparks, "a,b\n1,\",\\\\\"\n", "", []string{"--dialect spark"}, `{"a":"1","b":",\\"}`},
		{sparks, "a,b\n1,\",\\\\\"\n", "", []string{`--escape '"'`}, `{"a":"1","b":",\\\\"}`},
		{"a.csv", "a,b\nx\\,y,\\N\n", "", []string{`--escape '\'`, `--null '\N'`}, `{"a":"x,y","b":null}`},
		{"a.tsv", "1\ta\\tb\n2\t\\N\n", "", []string{"--dialect postgres"}, `{"c1":"1","c2":"a\tb"} {"c1":"2","c2":null}`},
		{"a", "C:\\tmp|\n", "--dialect redshift", []string{"--escape ''"}, `{"c1":"C:\\tmp","c2":null}`},
		{"a.csv", "1,1\n", "", []string{"--no-header"}, `{"c1":"1","c2":"1"}`},
		{"a.csv", "7,9\n1,4\n", "", []string{"--header"}, `{"7":"1","9":"4"}`},
		{"a.csv", "Report\na\n1\n2\n3\n", "", []string{"--skip-header=1"}, `{"a":"1"} {"a":"2"} {"a":"3"}`},
		{"a.csv", "a\nx\n1\n2\n3\n", "", []string{"--header"}, `{"a":"x"} {"a":"1"} {"a":"2"} {"a":"3"}`},
		{"a.csv", "a,a\n1,2\n", "--header", []string{"--names=x,y"}, `{"x":"1","y":"2"}`},
		{"a.tsv", "a,b\nx,y\n", "", []string{`--separator '\t'`}, `{"a,b":"x,y"}`},
		{"a.tsv", "a,b\nx,y\n", "", []string{`--separator ','`}, `{"a":"x","b":"y"}`},
		{"a.tsv", "Report,March\na\tb\nx\ty\n", "", []string{"--skip-header 1"}, `{"a":"x","b":"y"}`},
		{"a.csv", "a\n\xe9\n", "", []string{"--encoding=windows-1252"}, `{"a":"é"}`},
		{"a.csv", "a\x00\n\x001\x00", "", []string{"--encoding=UTF-16LE"}, `{"a":"1"}`},
		{"a.json", `{"Records":[1],"more":2}`, "", []string{"--json-field Records"}, "1"},
		{"a.json", `{"Records":[1],"more":2}`, "", []string{"--json-shape concatenated"}, `{"Records":[1],"more":2}`},
		{"a.json", "{\"x\":NaN}\n{}\n", "", []string{"--skip-bad"}, "{}"},
		{"a.json", "//one\n{}\n", "", []string{"--skip-bad"}, "{}"},
		{"a.json", strings.Repeat("[{},{}]\n", 2000) + "[{},\n{}]\n", "", []string{"--json-shape array"}, "{}" + strings.Repeat(" {}", 4001)},
		{"a.jsonl", "[{}" + strings.Repeat(",{}", 5000) + "]\n", "--max-record 10000", []string{"--json-shape array"}, "{}" + strings.Repeat(" {}", 5000)},
		{"a", "\x4b\xe4\x02\x00", "", []string{"--codec=raw-deflate"}, "a"},
		{"manifest*", `{"entries":[]}`, "", []string{"--raw"}, `{"entries":[]}`},
		{"a", "{}started\nplain\n", "", []string{"--format text"}, "{}started plain"},
		{"a", "a\x00b\n", "", []string{"--format text"}, "a\x00b"},
		{"a", glued, "--max-record 10000", []string{"--json-shape concatenated"}, strings.Join(strings.Fields(strings.ReplaceAll(glued, "}{", "} {")), " ")},
	} {
		url := "s3://lake/" + c.name
		srv.Put(strings.TrimSuffix(url, "*"), []byte(c.data))
		command := "cat " + url + " " + c.flags
		for _, advice := range c.advice {
			given, _, _ := strings.Cut(advice, "=")
			if got := invoke(t, "", words(command)...); got.status != exitFailed || !strings.Contains(got.stderr, "use "+given) {
				t.Errorf("%.80q: got %+v, want the advice %s", c.data, got, given)
			}
			command += " " + advice
		}
		if got := invoke(t, "", words(command)...); got.status != 0 || got.stdout != strings.ReplaceAll(c.want, " ", "\n")+"\n" {
			t.Errorf("%.80q with %s: got %+v", c.data, c.advice, got)
		}
	}
}

// words cuts a command as a shell would, if no quotes hold a space.
func words(command string) []string {
	words := strings.Fields(command)
	for i, word := range words {
		words[i] = strings.Trim(word, "'")
	}
	return words
}

// The library's sources are the one complete list of its messages and remedies.
func TestTheLibraryNamesNoFlagAndEachRemedyHasOne(t *testing.T) {
	flags := catVerb().command().Flags()
	onlyInGo := map[string]bool{"the option allowmissing in the field's tag": true, "the option omitempty in the field's tag": true, "AllowMissing": true, "Size": true, "Store": true, "Paths": true}
	flagInText := regexp.MustCompile(`(^|[ (])--[a-z]+(-[a-z]+)*([ ),.;]|$)`)
	var files []string
	for dir := range strings.FieldsSeq(". internal/* auto codec csv incremental incremental/internal/* jsonl jsonl/internal/* local manifest parquet parquet/internal/* s3input s3lambda seqfile sidefile tabular text textio") {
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
