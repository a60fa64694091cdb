//go:build unix

package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

//go:embed events.sql
var eventsSQL string

var parquetEvents = events(6_000_000, 1, ".parquet", "compression snappy")

// jsonEvents is about 500 MB of text, compressed as an ending says.
func jsonEvents(objects int, ending string) recipe {
	return events(1_400_000, objects, ".jsonl"+ending, "format json")
}

// events has DuckDB write files. In place of a count of records it gives their
// revenue, taken from the rows as they are made and not from the files.
func events(rows float64, objects int, ending, options string) recipe {
	return func(scale float64, put func(string, []byte, int)) error {
		dir, err := os.MkdirTemp("", "bench")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		each := int(rows*scale) / objects
		for i := range objects {
			name, part := fmt.Sprintf("part-%02d%s", i, ending), fmt.Sprintf("events(%d, %d)", i*each, (i+1)*each)
			cents, err := askDuckDB(dir, fmt.Sprintf("copy (from %s) to '%s' (%s); select %s from %[1]s;", part, name, options, revenueSQL))
			if err != nil {
				return fmt.Errorf("making events: %w", err)
			}
			file, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				return err
			}
			put(name, file, cents)
		}
		return nil
	}
}

func askDuckDB(dir, script string) (int, error) {
	cmd := exec.Command(duckDB.program.name, "-noheader", "-list", "-c", eventsSQL+script)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(out)))
}
