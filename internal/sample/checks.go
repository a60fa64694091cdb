package sample

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// LiveHeap returns the bytes that are in use, without garbage and pools.
func LiveHeap() int64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// CheckSnippets fails unless each Go snippet of a page is a piece of the package
// that is being tested.
func CheckSnippets(t *testing.T, page string) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	var source strings.Builder
	files, _ := filepath.Glob("*.go") // the pattern is valid
	for _, file := range files {
		source.WriteString(read(file))
	}
	snippets := regexp.MustCompile("(?s)```go(\n.*?)```").FindAllStringSubmatch(read(page), -1)
	if len(snippets) == 0 {
		t.Error("the page has no snippet")
	}
	for _, snippet := range snippets {
		if !strings.Contains(source.String(), snippet[1]) {
			t.Errorf("this is not in the example:%s", snippet[1])
		}
	}
}
