package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// TestTheTutorialRunsAsWritten types each command of the page into the tutorial's shell, and saves each program as main.go.
// A line of "…" in the page stands for any lines.
func TestTheTutorialRunsAsWritten(t *testing.T) {
	page, err := os.ReadFile("../../docs/tutorial.md")
	if err != nil {
		t.Fatal(err)
	}
	const prompt = "--- next command ---\n"
	var script strings.Builder
	var commands, outputs []string
	for _, block := range regexp.MustCompile("(?s)```(go|console)\n(.*?)```").FindAllStringSubmatch(string(page), -1) {
		if block[1] == "go" {
			fmt.Fprintf(&script, "cat > main.go <<'EOF'\n%sEOF\n", block[2])
			continue
		}
		for _, step := range regexp.MustCompile(`(?m)^\$ `).Split(block[2], -1)[1:] {
			command, output, _ := strings.Cut(step, "\n")
			commands, outputs = append(commands, command), append(outputs, output)
			fmt.Fprintf(&script, "printf %%s '%s'\n%s 2>&1 </dev/null || echo failed\n", prompt, command)
		}
	}
	if len(commands) < 10 || !strings.Contains(string(page), "\ngo run ./examples/tutorial ~/orders\n") {
		t.Fatalf("the page has %d commands, or starts in another way", len(commands))
	}

	shell := exec.CommandContext(t.Context(), "go", "run", "./examples/tutorial", t.TempDir())
	shell.Dir, shell.Env, shell.Stdin = "../..", append(os.Environ(), "SHELL=sh", "COLUMNS=120"), strings.NewReader(script.String())
	said, err := shell.CombinedOutput()
	got := strings.Split(string(said), prompt)[1:]
	if err != nil || len(got) != len(commands) {
		t.Fatalf("%v:\n%s", err, said)
	}
	for i, output := range outputs {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(output), "…\n", "(?:.*\n)*")
		if !regexp.MustCompile("^"+pattern+"$").MatchString(got[i]) || strings.HasSuffix(got[i], "failed\n") {
			t.Errorf("$ %s\n%s", commands[i], got[i])
		}
	}
}
