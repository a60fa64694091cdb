package sample

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// GoRun runs a program that is given as the text of each file by its name, and returns its output.
// An overlay puts the package into the module, so it needs no download and leaves no file behind.
func GoRun(t *testing.T, moduleRoot string, files map[string]string) string {
	t.Helper()
	root, err := filepath.Abs(moduleRoot)
	dir, replace := t.TempDir(), map[string]string{}
	write := func(name string, data []byte) string {
		path := filepath.Join(dir, name)
		if err == nil {
			err = os.WriteFile(path, data, 0o600)
		}
		return path
	}
	for name, text := range files {
		replace[filepath.Join(root, "overlaid", name)] = write(name, []byte(text))
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replace}) // of strings alone
	cmd := exec.CommandContext(t.Context(), "go", "run", "-overlay", write("overlay.json", overlay), "./overlaid")
	if err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = root, &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s%s", err, stdout, &stderr)
	}
	return string(stdout)
}
