//go:build unix

package main

import (
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

var (
	//go:embed tables.sql
	tablesSQL string
	//go:embed rewrite.py
	rewritePy string
)

// A source is a table of tables.sql, as some files.
type source struct {
	table string
	rows  float64
	// DuckDB writes the table to file, with some options. Then rewrite.py writes it anew, if rewrite names a kind.
	file, options, rewrite string
}

var (
	zstdTrips  = source{"trips", 12e6, "trips.parquet", "", "zstd"}
	smallTrips = source{"trips", 6e6, "trips.parquet", "", "small"}
	deltaTrips = source{"trips", 6e6, "trips.parquet", "", "delta"}
	orcTrips   = source{"trips", 6e6, "trips.parquet", "", "orc"}
	avroTrips  = source{"trips", 2e6, "trips.parquet", "", "avro"}
	csvTrips   = source{"trips", 3e6, "trips.csv", "", ""}
	jsonTrips  = source{"trips", 1.5e6, "trips.jsonl", "", ""}

	activity      = source{"activity", 3e5, "all.jsonl", "", ""}
	gzipActivity  = source{"activity", 3e5, "all.jsonl.gz", "", ""}
	smallActivity = source{"activity", 3e5, "all.jsonl", "", "gzip"}

	jsonPayments = source{"payments", 6e6, "payments.jsonl", "", ""}

	parquetOrders = source{"orders", 5e6, "orders.parquet", "", ""}
	fewOrders     = source{"orders", 2e4, "orders.parquet", "", ""}
	csvOrders     = source{"orders", 2e6, "orders.csv", "", ""}
	longPages     = source{"pages", 6e4, "pages.parquet", "(row_group_size 2048)", ""}
)

// answering returns the recipe of the files. In place of a count of records it gives the answer
// to a query, which is taken from the rows as they are made and not from the files.
func (s source) answering(values, where string) recipe {
	return func(scale float64, put func(string, []byte, int)) error {
		table := fmt.Sprintf("%s(%d)", s.table, max(100, int(s.rows*scale)))
		dir := filepath.Join(os.Getenv(workVariable), fmt.Sprint(table, s.file, s.rewrite))
		if _, err := os.Stat(dir); err != nil { // no earlier race has written it
			if err := s.write(dir, table); err != nil {
				return fmt.Errorf("writing %s: %w", table, err)
			}
		}
		out, err := runIn(dir, "duckdb", "-noheader", "-list", "-c", fmt.Sprintf("%s select coalesce(%s, 0) from %s %s", tablesSQL, values, table, where))
		if err != nil {
			return err
		}
		answer, err := strconv.Atoi(strings.TrimSpace(out))
		if err != nil {
			return err
		}
		return fs.WalkDir(os.DirFS(dir), ".", func(key string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := os.ReadFile(filepath.Join(dir, key))
			put(key, data, answer)
			answer = 0
			return err
		})
	}
}

// writers returns the programs that it takes to write the files.
func (s source) writers() []*program {
	if s.rewrite == "" {
		return []*program{&duckDB}
	}
	return []*program{&duckDB, &python}
}

func (s source) write(dir, table string) error {
	file, columns := s.file, "*"
	if s.rewrite != "" {
		file = filepath.Join(filepath.Dir(dir), s.file)
	}
	if s == csvOrders {
		columns = "* exclude items"
	}
	err := os.Mkdir(dir, 0o700)
	if err == nil {
		_, err = runIn(dir, "duckdb", "-c", fmt.Sprintf("%s copy (select %s from %s) to '%s' %s", tablesSQL, columns, table, file, s.options))
	}
	if err == nil && s.rewrite != "" {
		_, err = runIn(dir, os.Getenv(pythonVariable), "-c", rewritePy, s.rewrite, file, dir)
	}
	return err
}

func runIn(dir, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	out, err := cmd.Output()
	return string(out), err
}
