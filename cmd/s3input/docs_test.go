package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestThePageShowsWhatTheCommandPrints(t *testing.T) {
	srv, then := lake(t), time.Date(2026, 3, 2, 6, 0, 0, 0, time.UTC)
	srv.PutAt("s3://shop/README", []byte("Orders and logs.\n"), then)
	srv.Put("s3://shop/logs/app.log", []byte("2026-03-01 started\n2026-03-01 failed\n\tat Cart.add\n"))
	srv.Put("s3://shop/orders/day=2026-03-01/a.jsonl", []byte(`{"id":1,"addr":{"city":"Graz"},"price":12.5}
{"id":2,"addr":{"city":"Recife"},"price":7,"note":"=1+1"}
`))
	t.Setenv("COLUMNS", "80")
	page, _ := os.ReadFile("../../docs/reference/command.md")
	shown := regexp.MustCompile("(?m)^\\$ s3input (.*)\n((?:(?:[^$`\n].*)?\n)*)").FindAllStringSubmatch(string(page), -1)
	if len(shown) < 3 {
		t.Fatalf("the page shows %d commands", len(shown))
	}
	for _, command := range shown {
		want, _, isCut := strings.Cut(command[2], "…\n")
		if got := invoke(t, "", words(command[1])...); got.status != 0 || got.stdout != want && (!isCut || !strings.HasPrefix(got.stdout, want)) {
			t.Errorf("%s: got\n%s%s", command[1], got.stdout, got.stderr)
		}
	}
}

func TestTheManualNamesOnlyFlagsThatExist(t *testing.T) {
	var help strings.Builder
	for _, verb := range newRoot().Commands() {
		help.WriteString(invoke(t, "", verb.Name(), "--help").stdout)
	}
	pages, _ := filepath.Glob("../../docs/*/*.md")
	for _, page := range append(pages, "../../docs/tutorial.md", "../../CHANGELOG.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, flag := range regexp.MustCompile("[` ](--[a-z-]+)").FindAllStringSubmatch(string(text), -1) {
			if flag[1] != "--pipe" && !strings.Contains(help.String(), " "+flag[1]+" ") { // that one is GNU parallel's
				t.Errorf("%s names %s", page, flag[1])
			}
		}
	}
}
