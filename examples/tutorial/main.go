// Command tutorial sets the stage for docs/tutorial.md. Run it in the root of a clone:
//
//	go run ./examples/tutorial ~/orders
//
// It starts an embedded S3 with a day of orders, makes the directory a Go module that uses the clone,
// and opens a shell there. The S3 lives in memory until that shell exits.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"

	"github.com/inputformat/inputformat/s3test"
)

const module = "github.com/inputformat/inputformat"

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./examples/tutorial DIRECTORY")
	}
	if err := run(context.Background(), os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dir string) error {
	clone, cloneErr := os.Getwd()
	dir, dirErr := filepath.Abs(dir)
	if err := cmp.Or(cloneErr, dirErr, os.MkdirAll(dir, 0o750)); err != nil {
		return err
	}
	srv := s3test.NewServer()
	defer srv.Close()
	srv.Put("s3://lake/", nil)

	bin := filepath.Join(dir, "bin")
	env := slices.Concat(os.Environ(), srv.Env(), []string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")})
	in := func(dir, program string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Dir, cmd.Env = dir, env
		return cmd
	}
	steps := []*exec.Cmd{
		in(clone, "go", "build", "-o", bin+"/", "./cmd/s3input", "./examples/tutorial/new-orders"),
		in(dir, filepath.Join(bin, "new-orders"), "-hours", "24"),
	}
	if _, err := os.Stat(filepath.Join(dir, "go.mod")); err != nil { // else this is a second visit
		steps = append(steps,
			in(clone, "cp", "go.mod", "go.sum", dir), // the same versions, so nothing more is downloaded
			in(dir, "go", "mod", "edit", "-module", "orders", "-require", module+"@v0.0.0", "-replace", module+"="+clone))
	}
	fmt.Println("Building s3input. The first time, that takes a few minutes.")
	for _, step := range steps {
		if said, err := step.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", step, err, said)
		}
	}

	fmt.Println("This shell's S3 is the embedded one. Type exit to stop it.")
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C is for the shell's commands
	shell := in(dir, cmp.Or(os.Getenv("SHELL"), "sh"))
	shell.Stdin, shell.Stdout, shell.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := shell.Run(); !errors.As(err, new(*exec.ExitError)) { // its status is only that of its last command
		return err
	}
	return nil
}
