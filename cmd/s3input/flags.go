package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/manifest"
	"github.com/inputformat/inputformat/s3input"
)

// options are the values of the flags.
type options struct {
	s3     s3input.Config
	sseKey string
	tuning inputformat.Tuning
	hadoop []string

	manifests, where   []string
	include, exclude   []string
	regex              string
	minSize, maxSize   int64
	since, before      moment
	recursive, hidden  bool
	raw                bool
	skip               []string
	splitSize          int64
	minSplit, maxSplit int64
	pack               bool
	formatOptions

	stateOptions

	splits, rest      string
	limit             int64
	withSource, index bool
	sample            int
	stats, verbose    bool
	progress, urlOnly bool
}

func (o *options) register(cmd *cobra.Command, v usage) {
	f := flagSet{cmd.Flags(), cmd}
	f.SortFlags = false
	o.limit, o.pack, o.progress = math.MaxInt64, true, true
	switch v.name {
	case "ls":
		f.BoolVar(&o.urlOnly, "urls", false, "print only the URLs")
	case "splits":
		f.BoolVar(&o.index, "index", false, "also cut gzip, quoted CSV and the like, by reading each large object once")
		f.StringVar(&o.splits, "splits", "", "with --index, cut the splits in `FILE` instead of PATHs; - is standard input")
		f.Var(count{&o.limit, 0}, "limit", "with --index, stop after `N` splits")
		f.StringVar(&o.rest, "rest", "", "with --index, on any stop, write what is not yet printed to `FILE`")
		f.BoolVar(&o.progress, "progress", true, "with --index, show a progress bar on long work, if standard error is a terminal")
	case "cat":
		f.BoolVar(&o.withSource, "with-source", false, "start each line with the record's URL, anchor and ordinal, and tabs")
		f.BoolVar(&o.withPartitions, "with-partitions", false, "add the key=value directories to each row: as JSON fields, or after tabs")
	case "inspect":
		f.IntVar(&o.sample, "sample", 10, "how many objects to look into")
	}
	if v.runs {
		f.StringVar(&o.splits, "splits", "", "read the splits in `FILE` instead of PATHs; - is standard input")
		f.Var(count{&o.limit, 0}, "limit", "stop after `N` records")
		f.StringVar(&o.rest, "rest", "", "on any stop, write the unread splits to `FILE`")
		o.stateOptions.register(f)
		f.BoolVar(&o.progress, "progress", true, "show a progress bar on long work, if standard error is a terminal")
	}
	o.formatOptions.register(f, v.decodes)

	f.StringArrayVar(&o.manifests, "manifest", nil, "read the objects that the manifest at `PATH` names, instead of PATHs (repeatable)")
	f.StringArrayVar(&o.where, "where", nil, "read only the partitions, or rows of Parquet, Avro and tables, that meet a `CONDITION`, such as day=7, 'dt>=2026-03' or region=eu,us (repeatable)")
	f.StringArrayVar(&o.include, "include", nil, "read only what matches `GLOB`: a name, or a path below PATH (repeatable)")
	f.StringArrayVar(&o.exclude, "exclude", nil, "leave out what matches `GLOB` (repeatable)")
	f.StringVar(&o.regex, "regex", "", "read only objects whose URL holds a match of `RE`")
	o.maxSize = math.MaxInt64
	f.Var(size{&o.minSize, 0}, "min-size", "read only objects of at least this size")
	f.Var(size{&o.maxSize, 0}, "max-size", "read only objects of at most this size")
	f.Var(&o.since, "modified-since", "read only objects this new: 2026-03-01 (UTC), RFC 3339, or an age such as 36h")
	f.Var(&o.before, "modified-before", "read only objects older than this")
	f.BoolVar(&o.recursive, "recursive", true, "read subdirectories too")
	f.BoolVar(&o.hidden, "hidden", false, "read names that start with . or _ too")
	f.BoolVar(&o.raw, "raw", false, "read files as they lie, even side files, uncommitted ones and those of tables, with their deleted rows")
	f.StringSliceVar(&o.skip, "skip", nil, "pass over and report these `KINDS` of object: corrupt, missing, archived")
	f.complete("skip", skipKinds)

	if v.plans {
		f.Var(size{&o.splitSize, 1}, "split-size", "target size of a split (default 32MiB)")
		f.Var(size{&o.minSplit, 1}, "min-split-size", "lower bound on --split-size")
		f.Var(size{&o.maxSplit, 1}, "max-split-size", "upper bound on --split-size")
		f.BoolVar(&o.pack, "pack", true, "pack small objects into one split")
	}
	f.Var(size{&o.tuning.Memory, 1 << 20}, "memory", "memory budget (default 256MiB)")
	f.IntVar(&o.tuning.Workers, "workers", 0, "goroutines that decode (default: one a core)")
	f.IntVar(&o.tuning.Requests, "requests", 0, "most requests in flight (default 160)")
	f.DurationVar(&o.tuning.RetryFor, "retry-for", 0, "how long to retry a request that makes no progress (default 1m)")

	f.StringVar(&o.s3.Endpoint, "endpoint-url", "", "S3 endpoint, such as http://localhost:9000")
	f.StringVar(&o.s3.Region, "region", "", "AWS region to try first")
	f.StringVar(&o.s3.Profile, "profile", "", "AWS profile")
	f.BoolVar(&o.s3.Anonymous, "no-sign-request", false, "read anonymously")
	f.BoolVar(&o.s3.VirtualHost, "virtual-host", false, "address a bucket at --endpoint-url as bucket.host, not host/bucket")
	f.BoolVar(&o.s3.RequesterPays, "requester-pays", false, "accept the charges of a requester-pays bucket")
	f.BoolVar(&o.s3.PinVersions, "pin-versions", false, "read the listed versions even if they are replaced")
	f.StringVar(&o.sseKey, "sse-c-key-file", "", "`FILE` with the 32-byte key of SSE-C objects")

	f.StringArrayVarP(&o.hadoop, "define", "D", nil, "a Hadoop setting, as `name=value` (repeatable)")
	f.BoolVar(&o.stats, "stats", false, "print totals of objects, records, bytes and requests to standard error")
	f.BoolVar(&o.verbose, "verbose", false, "log retries to standard error")
}

var skipKinds = []string{"corrupt", "missing", "archived"}

// input checks the arguments and builds from them all but the store.
func (v verb[T]) input(o *options, cmd *cobra.Command, paths []string) (*inputformat.Input[T], error) {
	more, err := applyHadoop(cmd.Flags(), o.hadoop)
	if err != nil {
		return nil, err
	}
	in := &inputformat.Input[T]{
		Paths: append(paths, more...), Shallow: !o.recursive, Hidden: o.hidden, Raw: o.raw, Tuning: o.tuning,
		SplitSize: o.splitSize, MinSplitSize: o.minSplit, MaxSplitSize: o.maxSplit, Unpacked: !o.pack,
	}
	for _, kind := range o.skip {
		if !slices.Contains(skipKinds, kind) {
			return nil, fmt.Errorf("--skip takes corrupt, missing and archived, not %q", kind)
		}
	}
	in.Skip = inputformat.Skip{
		Corrupt: slices.Contains(o.skip, "corrupt"), Missing: slices.Contains(o.skip, "missing"), Archived: slices.Contains(o.skip, "archived"),
	}
	in.Filters, err = o.filters()
	if err != nil {
		return nil, err
	}
	formats, err := o.formats(cmd.ErrOrStderr())
	if err != nil {
		return nil, err
	}
	all := v.format(formats)
	all.Codecs = formats.codecs
	in.Format, err = chooseFormat(&o.formatOptions, all)
	if err != nil {
		return nil, err
	}
	if len(o.manifests) > 0 {
		in.Manifest = manifest.Files(o.manifests...)
	}
	switch {
	case !v.runs && !o.index && slices.ContainsFunc([]string{"splits", "limit", "rest"}, cmd.Flags().Changed):
		return nil, errors.New("--splits, --limit and --rest need --index")
	case o.splits == "" && len(in.Paths)+len(o.manifests) == 0:
		return nil, errors.New("name at least one PATH")
	case o.splits != "" && len(in.Paths)+len(o.manifests)+len(in.Filters) > 0:
		return nil, errors.New("--splits takes the place of PATHs, manifests and filters")
	case o.splits != "" && o.choosesSnapshot():
		return nil, errors.New("splits are of one snapshot already, so --splits takes neither --table-version nor --table-time")
	case len(in.Paths) > 0 && len(o.manifests) > 0:
		return nil, errors.New("--manifest takes the place of PATHs")
	case o.tuning.Workers < 0 || o.tuning.Requests < 0 || o.tuning.RetryFor < 0:
		return nil, errors.New("--workers, --requests and --retry-for cannot be negative")
	}
	if err := o.checkState(cmd.Flags()); err != nil {
		return nil, err
	}
	if o.sseKey != "" {
		key, err := os.ReadFile(o.sseKey)
		if err != nil || len(key) != 32 {
			return nil, errors.Join(errors.New("--sse-c-key-file must hold exactly 32 bytes"), err)
		}
		o.s3.OnRequest = s3input.CustomerKey(key)
	}
	return in, checkRestPath(o.rest)
}

func (o *options) filters() (filters []inputformat.Filter, _ error) {
	add := func(wanted bool, f inputformat.Filter) {
		if wanted {
			filters = append(filters, f)
		}
	}
	re, err := regexp.Compile(o.regex)
	if err != nil {
		return nil, fmt.Errorf("--regex: %w", err)
	}
	for _, condition := range o.where {
		add(true, inputformat.Where(condition))
	}
	add(len(o.include) > 0, inputformat.Include(o.include...))
	add(len(o.exclude) > 0, inputformat.Exclude(o.exclude...))
	add(o.regex != "", inputformat.Regexp(re))
	add(o.minSize > 0, inputformat.MinSize(o.minSize))
	add(o.maxSize < math.MaxInt64, inputformat.MaxSize(o.maxSize))
	add(!o.since.IsZero(), inputformat.ModifiedSince(o.since.Time))
	add(!o.before.IsZero(), inputformat.ModifiedBefore(o.before.Time))
	return filters, inputformat.All(filters...).Err()
}

// flagSet is a command's flags, with completion of their values.
type flagSet struct {
	*pflag.FlagSet
	cmd *cobra.Command
}

func (f flagSet) complete(name string, choices []string) {
	_ = f.cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// choice defines a flag that takes one of some words, by default the first.
func (f flagSet) choice(value *string, name, usage string, words ...string) {
	*value = words[0]
	f.Var(choice{value, words}, name, usage)
	f.complete(name, words)
}
