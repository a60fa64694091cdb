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
	"github.com/inputformat/inputformat/internal/printable"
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

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	for line := range strings.Lines(err.Error()) {
		fmt.Fprintln(stderr, "s3input:", printable.String(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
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

// hintFor names the flags that deal with an error.
func hintFor(err error) string {
	switch {
	case strings.Contains(err.Error(), " (--"), strings.Contains(err.Error(), "manifest"): // it says what helps
	case errors.Is(err, inputformat.ErrTooLarge):
		return "see --max-record, --overlong and --memory"
	case errors.Is(err, inputformat.ErrArchived):
		return "--skip archived passes over such objects"
	case errors.Is(err, inputformat.ErrUnsupported):
		return "see --format, --codec and --exclude"
	}
	return ""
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
	for _, v := range []verb{lsVerb, splitsVerb, catVerb, countVerb, inspectVerb} {
		root.AddCommand(v.command())
	}
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// verb is a subcommand.
type verb struct {
	name, short, example string
	plans, decodes, runs bool // which groups of flags it takes
	output               output
	run                  func(context.Context, *session) error
}

// session is a verb at work.
type session struct {
	*options
	in             *inputformat.Input[row]
	stdin          io.Reader
	stdout, stderr io.Writer
	stopProgress   func()
}

func (v verb) command() *cobra.Command {
	o := &options{}
	cmd := &cobra.Command{Use: v.name + " PATH...", Short: v.short, Example: v.example}
	o.register(cmd, v)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		in, err := o.input(cmd, paths, v.output)
		if err != nil {
			return err
		}
		s := &session{o, in, cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr(), func() {}}
		if err := s.work(cmd.Context(), v); err != nil {
			return failure{err}
		}
		return nil
	}
	return cmd
}
