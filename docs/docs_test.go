// Package docs_test checks the manual. examples/tutorial runs the tutorial, and cmd/s3input checks what the pages say of the command.
package docs_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var project = os.DirFS("..")

// filesNamed returns the text of the project's files with an ending, by their paths.
func filesNamed(t *testing.T, ending string) map[string]string {
	texts := map[string]string{}
	err := fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err == nil && entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case err != nil || !strings.HasSuffix(name, ending):
			return err
		}
		text, err := fs.ReadFile(project, name)
		texts[name] = string(text)
		return err
	})
	if err != nil || len(texts) == 0 {
		t.Fatalf("no files end in %s: %v", ending, err)
	}
	return texts
}

func allOf(pattern, text string) (matches []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		matches = append(matches, match[1])
	}
	return matches
}

func unindented(text string) string {
	return "\n" + regexp.MustCompile(`(?m)^\t+`).ReplaceAllString(text, "")
}

// A snippet is compiled because it stands, line for line, in a Go file. A snippet with no example of its own is in snippets_test.go.
func TestEverySnippetIsCompiled(t *testing.T) {
	var source strings.Builder
	for name, text := range filesNamed(t, ".go") {
		if !strings.Contains(name, "testdata/") {
			source.WriteString(unindented(text))
		}
	}
	for page, text := range filesNamed(t, ".md") {
		for _, snippet := range allOf("(?s)```go\n(.*?)```", text) {
			if page != "docs/tutorial.md" && !strings.Contains(source.String(), unindented(snippet)) {
				t.Errorf("%s has a snippet that is in no Go file:\n%s", page, snippet)
			}
		}
	}
}

// anchorsOf returns the anchors that GitHub gives a page's headings.
func anchorsOf(page string) (anchors []string) {
	for _, heading := range allOf(`(?m)^#+ (.*)`, page) {
		plain := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading), "")
		anchors = append(anchors, strings.ReplaceAll(plain, " ", "-"))
	}
	return anchors
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	pages, linked := filesNamed(t, ".md"), map[string]bool{}
	for page, text := range pages {
		prose := regexp.MustCompile("(?s)```.*?```|`[^`]*`").ReplaceAllString(text, "")
		for _, link := range allOf(`\]\(([^)]*)\)`, prose) {
			if strings.HasPrefix(link, "https://") { // tests do not leave the machine
				continue
			}
			file, anchor, _ := strings.Cut(link, "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if _, err := fs.Stat(project, target); err != nil || anchor != "" && !slices.Contains(anchorsOf(pages[target]), anchor) {
				t.Errorf("%s links to %s", page, link)
			}
			linked[target] = linked[target] || page == "README.md"
		}
	}
	for page := range pages {
		if strings.HasPrefix(page, "docs/") && !linked[page] {
			t.Errorf("the README does not link to %s", page)
		}
	}
	for name, text := range filesNamed(t, ".go") {
		for _, page := range allOf(`\b(docs/[\w/-]+\.md)`, text) {
			if pages[page] == "" {
				t.Errorf("%s names %s", name, page)
			}
		}
	}
}

func TestEveryGoDocCommandWorks(t *testing.T) {
	for page, text := range filesNamed(t, ".md") {
		for _, args := range allOf("`go (doc [^`]*)`", text) {
			cmd := exec.CommandContext(t.Context(), "go", strings.Fields(args)...)
			cmd.Dir = ".."
			if said, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%s: go %s: %s", page, args, said)
			}
		}
	}
}

func TestTheRunbookHasEveryKindOfError(t *testing.T) {
	// Users return the first three themselves, and the last is always retried.
	others := []string{"ErrStop", "ErrLeave", "ErrBadRecord", "ErrUnverified"}
	runbook := filesNamed(t, "runbook.md")["docs/guides/runbook.md"]
	for name, text := range filesNamed(t, ".go") {
		if dir := path.Dir(name); dir != "." && dir != "incremental" && dir != "sink" {
			continue
		}
		for _, kind := range allOf(`(?m)^(?:var |\t)(Err[A-Z]\w+) += `, text) {
			if !slices.Contains(others, kind) && !strings.Contains(runbook, "`"+kind+"`") {
				t.Errorf("the runbook lacks %s", kind)
			}
		}
	}
}
