package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestSnippetsAreFromThisExample(t *testing.T) {
	page, err := os.ReadFile("../../docs/your-own-format.md")
	must(t, err)
	files, err := filepath.Glob("*.go")
	must(t, err)
	var source strings.Builder
	for _, file := range files {
		code, err := os.ReadFile(file)
		must(t, err)
		source.Write(code)
	}
	snippets := regexp.MustCompile("(?s)```go(\n.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(snippets) == 0 {
		t.Error("the page has no snippet")
	}
	for _, snippet := range snippets {
		if !strings.Contains(source.String(), snippet[1]) {
			t.Errorf("this is not in the example:%s", snippet[1])
		}
	}
}
