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
// docs/architecture.md goes on to the goroutines and the memory budget, and
// docs/glossary.md defines the terms.
//
// # The contracts
//
// An [Input] (input.go) is some paths in a store, read in a format. Its [Tuning]
// bounds the resources, its [Skip] says what may be passed over, and its [Stats]
// count what happened.
//
// A [Store] (store.go) lists, describes and reads objects, in three methods that
// each make one attempt. Packages s3input and local have one each. Both are also a [WritableStore],
// which package sink writes a job's output to.
//
// A [Format] (format.go) tells from an object's first bytes how it can be read,
// and opens a [Decoder] on a range of it. Packages text, csv, jsonl, parquet, orc, avro, seqfile,
// awslogs, archive and auto have ours, delta and iceberg read tables, and parser makes a format of a function. [Map] and
// [FlatMap] (mapping.go) make one format from another.
//
// A [Source] (source.go) is that range as a format sees it: its bytes, in order or
// as a [Scatter]; memory, by a [Claim]; and spare cores, by [Tasks] (tasks.go) or a
// [Pipeline] (pipeline.go). A decoder tells its source of the records that it drops (dropped.go).
// The [Member] of an archive gets a source of its own (member.go).
// Only the author of a format needs these files.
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
// [Input.ListStatus] (listing.go) finds the objects, and a [Filter] (filter.go) narrows
// them. Files that their writer never committed are left out or refused. The part of
// a [Where] (condition.go) that an object's path cannot settle goes on as a [Condition]
// on the object's rows. For a table, its metadata names the objects (tables.go).
//
// [Input.Splits] (plan.go) cuts large objects and packs small ones. It first looks into
// a few objects if their format's [Schema] asks for that. A [Shard] (shard.go) keeps the plan to one worker's share.
//
// A [RangeReader] (rangereader.go) reads an object by ranged requests, which start
// before the range's turn.
//
// A [RecordReader] (reader.go) gives each range of a split its turn (turn.go). A read in order
// opens the next ranges before their turn (early.go). To spread the work over machines,
// send each machine a split and call [Input.Open] there.
//
// A [Job] (job.go) runs all of it, and can stop and say what is left.
// [Input.Records] is a job in order, and [Input.Scan] is a job in parallel. Each run of a
// job (scan.go) opens splits ahead of its workers, and commits what each call of a [ScanFunc] took.
//
// The last file, privilege.go, exports nothing. It serves packages incremental, sink and s3lambda.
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
//	an ORC row                           the start of its stripe
//	a record in a zip                    the start of its member's header
//	unsplittable data, such as gzip      0
//
// So any cut is correct, whoever made it; planning well only saves work. And a
// checkpoint is just a split that starts at an anchor, with the number of
// records already delivered there. Where all anchors are 0, a checkpoint has a hint of where
// a [MidwayDecoder] can enter, and [Job.Index] (index.go) cuts the object by such counts.
package inputformat
