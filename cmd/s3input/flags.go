package main

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/iceberg/restcatalog"
	"github.com/inputformat/inputformat/s3input"
)

// options are the values of the flags.
type options struct {
	s3      s3input.Config
	sseKey  string
	catalog restcatalog.Table
	tuning  inputformat.Tuning
	hadoop  []string

	manifests, where   []string
	include, exclude   []string
	regex, dates       string
	minSize, maxSize   int64
	since, before      moment
	recursive, hidden  bool
	raw                bool
	skip               []string
	splitSize          int64
	minSplit, maxSplit int64
	pack               bool
	shard              string
	formatOptions

	stateOptions

	splits, rest      string
	limit, sampleRows int64
	output            string
	withSource, index bool
	sample            int
	stats, verbose    bool
	progress, urlOnly bool
	goType            string
	asJSON            bool

	depth depth
	noted notedTables
}

func (o *options) register(cmd *cobra.Command, v usage) {
	f := flagSet{cmd.Flags(), cmd}
	f.SortFlags = false
	o.limit, o.pack, o.progress = math.MaxInt64, true, true
	o.registerOutput(f, v)
	o.registerChoice(f)
	o.formatOptions.register(f, v.decodes)
	if v.runs {
		f.Var(count{&o.limit, 0}, "limit", "stop after `N` records")
		f.StringVar(&o.rest, "rest", "", "on any stop, write the unread splits to `FILE`")
		f.StringVar(&o.splits, "splits", "", "read the splits in `FILE` instead of PATHs; - is standard input")
		o.stateOptions.register(f)
		f.about("Stopping and going on")
	}
	o.registerTuning(f, v.plans)
	o.registerS3(f)
	registerCatalog(f, &o.catalog)

	if v.runs {
		f.BoolVar(&o.progress, "progress", true, "show a progress bar on long work, if standard error is a terminal")
	}
	f.BoolVar(&o.stats, "stats", false, "print totals of objects, records, bytes and requests to standard error")
	f.BoolVar(&o.verbose, "verbose", false, "log retries, the snapshots of tables, and the runs and commits of --state to standard error")
	f.StringArrayVarP(&o.hadoop, "define", "D", nil, "a Hadoop setting, as `name=value` (repeatable)")
	if v.name == "schema" { // which shows all columns
		f.Lookup("columns").Hidden, f.Lookup("allow-missing").Hidden = true, true
	}
	cmd.SetUsageFunc(printUsage)
}

func (o *options) registerOutput(f flagSet, v usage) {
	switch v.name {
	case "ls":
		f.BoolVar(&o.urlOnly, "urls", false, "print only the URLs")
	case "splits":
		f.BoolVar(&o.index, "index", false, "also cut gzip, quoted CSV and the like, by reading each large object once")
		f.StringVar(&o.splits, "splits", "", "with --index, cut the splits in `FILE` instead of PATHs; - is standard input")
		f.Var(count{&o.limit, 0}, "limit", "with --index, stop after `N` splits")
		f.StringVar(&o.rest, "rest", "", "with --index, on any stop, write what is not yet printed to `FILE`")
		f.BoolVar(&o.progress, "progress", true, "with --index, show a progress bar on long work, if standard error is a terminal")
		f.about("Indexing")
	case "cat":
		f.choice(&o.output, "output", "print in this `SHAPE`: auto (text as it is, and rows as JSON), json, table (for a terminal), "+
			"csv (for a spreadsheet, with ' before a cell that it would compute) or raw-csv (for a program)", outputs...)
		f.Var(count{&o.sampleRows, 1}, "sample", "print `N` records from across the input. They are not random: they are runs of neighbours at "+
			"even distances in bytes, and the first ones of what cannot be split, such as gzip")
		f.BoolVar(&o.withSource, "with-source", false, "start each line with the record's URL, anchor and ordinal: before tabs, or under --output as columns")
		f.BoolVar(&o.withPartitions, "with-partitions", false, "add the key=value directories to each row: as columns, or to text after tabs")
	case "inspect":
		f.IntVar(&o.sample, "sample", 10, "look into `N` objects")
	case "schema":
		f.StringVar(&o.goType, "go", "", "print a Go file that declares the struct `NAME`, for auto.Structs")
		f.BoolVar(&o.asJSON, "json", false, "print the schema as JSON")
		f.IntVar(&o.sample, "sample", 20, "look into `N` objects, at even distances in the listing")
	}
	f.about("Output")
}

func (o *options) registerChoice(f flagSet) {
	f.StringArrayVar(&o.where, "where", nil, "read only the partitions and rows that meet a `CONDITION` in SQL, such as day=7 or 'price > 100 and coupon is not null' (repeatable)")
	f.StringVar(&o.dates, "dates", "", "read only the directories yyyy/mm/dd[/hh] from `FIRST..LAST`, both included, such as 2026-03-01..2026-03-07, 2026-03-01T07.. or 2026-03")
	f.StringArrayVar(&o.include, "include", nil, "read only what matches `GLOB`: a name, or a path below PATH (repeatable)")
	f.StringArrayVar(&o.exclude, "exclude", nil, "leave out what matches `GLOB` (repeatable)")
	f.StringVar(&o.regex, "regex", "", "read only objects whose URL holds a match of `RE`")
	o.maxSize = math.MaxInt64
	f.Var(size{&o.minSize, 0}, "min-size", "read only objects of at least this size")
	f.Var(size{&o.maxSize, 0}, "max-size", "read only objects of at most this size")
	f.Var(&o.since, "modified-since", "read only objects this new: 2026-03-01 (UTC), RFC 3339, or an age such as 36h")
	f.Var(&o.before, "modified-before", "read only objects older than this")
	f.StringArrayVar(&o.manifests, "manifest", nil, "instead of PATHs, read the objects that the file at `PATH` names: "+
		"a URL on each line, or the manifest of Redshift, DynamoDB or S3 Inventory (repeatable)")
	f.BoolVar(&o.recursive, "recursive", true, "read subdirectories too; with --recursive=false, ls shows them")
	f.BoolVar(&o.hidden, "hidden", false, "read names that start with . or _ too")
	f.BoolVar(&o.raw, "raw", false, "read files as they lie, even side files, uncommitted ones and those of tables, with their deleted rows")
	f.StringSliceVar(&o.skip, "skip", nil, "pass over and report these `KINDS` of object: corrupt, missing, archived")
	f.complete("skip", skipKinds)
	f.about("Choosing input")
}

func (o *options) registerTuning(f flagSet, plans bool) {
	if plans {
		f.Var(size{&o.splitSize, 1}, "split-size", "target size of a split (default 32MiB)")
		f.Var(size{&o.minSplit, 1}, "min-split-size", "lower bound on --split-size")
		f.Var(size{&o.maxSplit, 1}, "max-split-size", "upper bound on --split-size")
		f.BoolVar(&o.pack, "pack", true, "pack small objects into one split")
		f.StringVar(&o.shard, "shard", "", "take only share `I/N` of the input, counted from 0; all N workers need the same PATHs, format and --split-size")
	}
	f.Var(size{&o.tuning.Memory, 1 << 20}, "memory", "memory budget (default 256MiB)")
	f.IntVar(&o.tuning.Workers, "workers", 0, "goroutines that decode (default: one a core)")
	f.IntVar(&o.tuning.Requests, "requests", 0, "most requests in flight (default 160)")
	f.DurationVar(&o.tuning.RetryFor, "retry-for", 0, "how long to retry a request that makes no progress (default 1m)")
	f.about("Speed and memory")
}

func (o *options) registerS3(f flagSet) {
	f.StringVar(&o.s3.Endpoint, "endpoint-url", "", "S3 endpoint, such as http://localhost:9000")
	f.StringVar(&o.s3.Region, "region", "", "AWS region to try first")
	f.StringVar(&o.s3.Profile, "profile", "", "AWS profile")
	f.BoolVar(&o.s3.Anonymous, "no-sign-request", false, "read anonymously")
	f.BoolVar(&o.s3.VirtualHost, "virtual-host", false, "address a bucket at --endpoint-url as bucket.host, not host/bucket")
	f.BoolVar(&o.s3.RequesterPays, "requester-pays", false, "accept the charges of a requester-pays bucket")
	f.BoolVar(&o.s3.PinVersions, "pin-versions", false, "read the listed versions even if they are replaced")
	f.StringVar(&o.sseKey, "sse-c-key-file", "", "`FILE` with the 32-byte key of SSE-C objects")
	f.about("Reaching S3")
}

var skipKinds = []string{"corrupt", "missing", "archived"}
