// Package inputformat reads every record in a set of objects exactly once: in
// parallel, at the speed of the network, in bounded memory. It is Hadoop's
// InputFormat for Go. Package s3input connects it to S3:
//
//	in, err := s3input.New(ctx, text.Lines{}, "s3://lake/logs/2026-*/")
//	if err != nil {
//		return err
//	}
//	for line, err := range in.Records(ctx) {
//		if err != nil {
//			return err
//		}
//		fmt.Println(line.Offset, line.Text)
//	}
//
// This tour follows the files in the order in which they are best read.
// docs/architecture.md goes on to the goroutines and the memory budget.
//
// # The contracts
//
// An [Input] (input.go) is some paths in a store, read in a format. Its [Tuning]
// bounds the resources, its [Skip] says what may be passed over, and its [Stats]
// count what happened.
//
// A [Store] (store.go) lists, describes and reads objects, in three methods that
// each make one attempt. Packages s3input and local have one each.
//
// A [Format] (format.go) tells from an object's first bytes how it can be read,
// and opens a [Decoder] on a range of it. Packages text, csv, jsonl, parquet, avro,
// seqfile, awslogs and auto have ours. [Map] and [FlatMap] make one from another.
//
// A [Source] (source.go) is that range as a format sees it: its bytes, in order or
// as a [Scatter]; memory, by a [Claim]; and spare cores, by [Tasks] (tasks.go) or a
// [Pipeline] (pipeline.go).
//
// A [Split] (split.go) is some ranges, as JSON that any process can read.
//
// An [Error] (errors.go) says where, wraps a kind such as [ErrCorrupt], and may
// carry a [Remedy].
//
// # The stages
//
// Data goes one way, and each stage streams:
//
//	paths ──▶ objects ──▶ splits ──▶ bytes ──▶ records
//	     ListStatus    Splits   RangeReader  RecordReader
//
// [Input.ListStatus] (listing.go) finds the objects, and a [Filter] (filter.go, where.go, dates.go)
// narrows them. Files that their writer never committed are left out or refused. What
// a path cannot settle goes on as a [Condition] on its rows (condition.go, columns.go).
// For a [Table] (table.go), such as packages delta and iceberg read, its metadata names the objects.
//
// [Input.Splits] (plan.go) cuts large objects and packs small ones, after a look
// into a few if their format asks for it (survey.go). [Input.SplitsAfter] (past.go) plans only
// what earlier reads have left, and [Input.Admit] (admit.go) judges an object that no listing brought.
//
// A [RangeReader] (rangereader.go) reads an object by ranged requests, which
// start before the range's turn (prefetch.go, foresee.go).
//
// A [RecordReader] (reader.go) gives each range of a split its turn (turn.go). To spread the work
// over machines, send each a split and call [Input.Open] there.
//
// A [Job] (job.go) runs all of it, and can stop and say what is left.
// [Input.Records] is a job in order, and [Input.Scan] one in parallel. Package
// incremental commits in the middle of a scan, by pausing its calls (call.go).
//
// # The rule of ownership
//
// Every record has an anchor: an offset in the object's stored bytes that never
// decreases and that several records may share. A [Range] owns exactly the
// records anchored in [Start, End).
//
//	the first record of an object        0
//	a line after LF, CR or CRLF          the last byte of that terminator
//	a record of several lines            that of its first line
//	a record after a custom delimiter    the first byte of that delimiter
//	a pair in a SequenceFile             the start of the sync mark before it
//	an Avro record                       the start of the sync mark before its block
//	text under bzip2                     the start of a compressed block
//	a Parquet row                        the start of its row group
//	whatever has no marks, such as gzip  0
//
// So any cut is correct, whoever made it; planning well only saves work. And a
// checkpoint is just a split that starts at an anchor, with the number of
// records already delivered there. Where all anchors are 0, it has a [Hint] (hint.go)
// of where a [MidwayDecoder] (midway.go) can enter, and [Job.Index] (index.go, cuts.go) cuts the
// object by such counts.
package inputformat
