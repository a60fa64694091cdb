package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// startPostgres starts a server that listens on a socket in its directory, and returns the way to it.
func startPostgres(t *testing.T, bin string) string {
	dir, as := must(os.MkdirTemp("", "postgres")), &syscall.SysProcAttr{}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	if os.Getuid() == 0 { // whom PostgreSQL refuses
		nobody := must(user.Lookup("nobody"))
		uid, gid := must(strconv.Atoi(nobody.Uid)), must(strconv.Atoi(nobody.Gid))
		must(0, os.Chown(dir, uid, gid))
		as.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	command := func(name string, args ...string) {
		cmd := exec.Command(filepath.Join(bin, name), append(args, "-D", dir)...) //nolint:noctx // it also stops the server, after the test
		cmd.Dir, cmd.SysProcAttr = dir, as
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", name, err, out)
		}
	}
	command("initdb", "--no-sync", "--auth=trust", "--username=test")
	command("pg_ctl", "start", "--log", filepath.Join(dir, "log"), "-o", "-F -c listen_addresses= -k "+dir)
	t.Cleanup(func() { command("pg_ctl", "stop", "--mode=immediate") })
	return "user=test dbname=postgres host=" + dir
}

// delta-rs writes the tables, and the test shows their commits to the replica one or two at a time.
func TestTheCopyStaysInStep(t *testing.T) {
	bin, python := os.Getenv("POSTGRES_BIN"), os.Getenv("DELTA_PYTHON")
	if bin == "" || python == "" {
		t.Skip("set POSTGRES_BIN to the directory of initdb, and DELTA_PYTHON to a Python that has delta-rs")
	}
	ctx, database, dir, srv := t.Context(), startPostgres(t, bin), t.TempDir(), s3test.NewServer()
	defer srv.Close()
	srv.Setenv(t)
	if out, err := exec.CommandContext(ctx, python, "-B", "../../delta/testdata/changes.py", dir, filepath.Join(dir, "feed.jsonl")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	db := must(pgx.Connect(ctx, database))
	defer db.Close(ctx)
	copied := func() string {
		return sample.Printed(must(pgx.CollectRows(must(db.Query(ctx, "SELECT * FROM orders")), pgx.RowToStructByPos[Order])))
	}
	for _, name := range []string{"feed", "plain"} {
		must(db.Exec(ctx, "DROP TABLE IF EXISTS orders, orders_position;"+schema))
		path, log, hidden := filepath.Join(dir, name), filepath.Join(dir, name, "_delta_log"), t.TempDir()
		commits := slices.DeleteFunc(must(os.ReadDir(log)), func(e os.DirEntry) bool { return !strings.HasSuffix(e.Name(), ".json") })
		for _, commit := range commits {
			must(0, os.Rename(filepath.Join(log, commit.Name()), filepath.Join(hidden, commit.Name())))
		}
		for version, commit := range commits {
			must(0, os.Rename(filepath.Join(hidden, commit.Name()), filepath.Join(log, commit.Name())))
			if version == 3 {
				continue
			}
			if before := copied(); version == 4 { // a run that fails at its last change leaves no trace
				must(db.Exec(ctx, "ALTER TABLE orders ADD CONSTRAINT fails CHECK (id <> 60)"))
				if _, err := run(ctx, path, database); err == nil || copied() != before {
					t.Fatalf("%s: %v, got\n%s", name, err, copied())
				}
				must(db.Exec(ctx, "ALTER TABLE orders DROP CONSTRAINT fails"))
			}
			var runs errgroup.Group
			for range 3 {
				runs.Go(func() error {
					if reached, err := run(ctx, path, database); reached != int64(version) {
						return cmp.Or(err, fmt.Errorf("a run has reached version %d", reached))
					}
					return nil
				})
			}
			want := sample.Printed(must(sample.All(must(s3input.New(ctx, delta.Structs[Order]{}, path)))))
			if err := runs.Wait(); err != nil || copied() != want || want == "" {
				t.Fatalf("%s, version %d: %v, got\n%swant\n%s", name, version, err, copied(), want)
			}
		}
	}
}
