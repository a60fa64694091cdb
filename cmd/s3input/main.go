// Command s3input lists, splits, prints and counts the records in S3 objects.
// Run it with --help.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/auto"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

func main() {
	signal.Ignore(syscall.SIGPIPE) // so that the write fails, and --rest is still written
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// failure is an error that is not the fault of the arguments.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	stderr = &messages{to: stderr, patience: patience{signalled: ctx.Done()}}
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	for line := range strings.Lines(message(err)) {
		fmt.Fprintln(stderr, "s3input:", inputformat.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
	}
	f, failed := errors.AsType[failure](err)
	if !failed {
		fmt.Fprintf(stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
		return exitUsage
	}
	if hint := hintFor(f.error); hint != "" {
		fmt.Fprintln(stderr, "s3input: hint:", hint)
	}
	return exitFailed
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "s3input",
		Short: "Read the records in S3 objects: each exactly once, in parallel, in bounded memory",
		Long: `s3input reads the records in S3 objects: each exactly once, in parallel, in bounded memory.

A PATH is s3://bucket/key or a local path, and names an object, a directory or a
glob (*, ?, [a-z], {a,b}, **). A backslash makes the next character literal.
Credentials, region and endpoint come from the environment, as for the AWS CLI.

Exit status: 0 complete, 1 failed, 2 wrong usage.`,
		Example: `  s3input count s3://lake/logs/
  s3input cat --sample 20 --output table s3://lake/orders/
  s3input cat 's3://lake/logs/2026-*/' | grep ERROR
  s3input splits s3://lake/logs/ | parallel --pipe -N1 s3input count --splits -`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cmd.SetOut(cmd.ErrOrStderr())
			return errors.Join(cmd.Help(), errors.New("name a command"))
		},
	}
	root.AddCommand(lsVerb.command(), splitsVerb.command(), catVerb().command(), countVerb.command(), inspectVerb.command(), schemaVerb.command())
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// verb is a subcommand that reads records of type T.
type verb[T any] struct {
	usage
	format func(formats) auto.Format[T]
	check  func(*options) error // of the verb's own flags; may be nil
	run    func(context.Context, *session[T]) error
}

type usage struct {
	name, short, example string
	plans, decodes, runs bool // which groups of flags it takes
	browses              bool
}

func (v verb[T]) command() *cobra.Command {
	o := &options{}
	cmd := &cobra.Command{Use: v.name + " PATH...", Short: v.short, Example: v.example}
	o.register(cmd, v.usage)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		in, err := v.input(o, cmd, paths)
		if err == nil && v.check != nil {
			err = v.check(o)
		}
		if err != nil {
			return err
		}
		s := &session[T]{
			options: o, in: in, stopProgress: func() {},
			stdin: cmd.InOrStdin(), stdout: &output{to: cmd.OutOrStdout()}, stderr: cmd.ErrOrStderr().(*messages),
		}
		if err := s.work(cmd.Context(), v); err != nil {
			return failure{err}
		}
		return nil
	}
	return cmd
}
