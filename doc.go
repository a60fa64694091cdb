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
// docs/reference/glossary.md defines the terms, and docs/tutorial.md is the place to start as a user.
//
// # The contracts
//
// An [Input] (input.go) is some paths in a store, read in a format. Its [Tuning]
// limits memory, cores and requests, its [Skip] says which bad objects to skip, and its
// [Stats] count objects, records and requests.
//
// A [Store] (store.go) lists, describes and reads objects, in three methods that
// each make one attempt. Packages s3input and local each have a store. Both stores are
// also a [WritableStore], which package sink needs to write a job's output.
//
// A [Format] (format.go) tells from an object's first bytes how it can be read,
// and opens a [Decoder] on a range of the object. The built-in formats are in packages text, csv,
// jsonl, parquet, orc, avro, seqfile, awslogs, archive and auto. Packages delta and iceberg read tables,
// and package parser makes a format of a function. [Map] and [FlatMap] (mapping.go)
// make one format from another.
//
// A [Source] (source.go) is a range as a format sees it. It gives the decoder bytes, in order or
// through a [Scatter]; memory, through a [Claim]; and spare cores, through [Tasks] (tasks.go) or a
// [Pipeline] (pipeline.go). A decoder reports dropped records to its source (dropped.go).
// The [Member] of an archive gets a source of its own (member.go).
// Only the author of a format needs these files.
//
// A [Split] (split.go) is a unit of work: one or more byte ranges, as JSON that any process can read.
//
// An [Error] (errors.go) names the object and the offset, wraps a kind such as [ErrCorrupt],
// and may carry a [Remedy]: the setting that gets past the error.
//
// # The stages
//
// Data goes one way, and each stage streams:
//
//	paths ──▶ objects ──▶ splits ──▶ bytes ──▶ records
//	     ListStatus    Splits   RangeReader  RecordReader
//
// [Input.ListStatus] (listing.go) finds the objects, and a [Filter] (filter.go) narrows
// them. Files that their writer never committed are left out or refused. A [Where]
// (condition.go) is first tested on the partitions in an object's path. Any part that the path does not
// decide becomes a [Condition] on the object's rows. A table's objects come from its metadata (tables.go).
//
// [Input.Splits] (plan.go) cuts large objects and packs small ones. If the format has a [Schema], planning
// first checks the column names against a few objects. A [Shard] (shard.go) limits the plan to one worker's share.
//
// A [RangeReader] (rangereader.go) reads an object by ranged requests, which start
// before the range's turn, that is, while earlier ranges are still being delivered.
//
// A [RecordReader] (reader.go) reads the ranges of a split one after another (turn.go). A read in order
// opens the next ranges early (early.go). To spread the work over machines,
// send each machine a split and call [Input.Open] there.
//
// A [Job] (job.go) runs all these stages, and can stop and say what is left.
// [Input.Records] is a job in order, and [Input.Scan] is a job in parallel. Each run of a
// job (scan.go) opens splits ahead of its workers, and commits the records that each call of a [ScanFunc] took.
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
//	a record of several lines            the anchor of its first line
//	a record after a custom delimiter    the first byte of that delimiter
//	a pair in a SequenceFile             the start of the sync marker before it
//	an Avro record                       the start of the sync marker before its block
//	text under bzip2                     the start of a compressed block
//	a Parquet row                        the start of its row group
//	an ORC row                           the start of its stripe
//	a record in a zip                    the start of its member's header
//	unsplittable data, such as gzip      0
//
// So any cut is correct, whoever made it; planning well only saves work. And a
// checkpoint is just a split that starts at an anchor, with the number of
// records already delivered there. Where all anchors are 0, as in gzip, a checkpoint also has a [Hint],
// which lets a [MidwayDecoder] resume close to it. [Job.Index] (index.go) cuts such an object into
// splits that are bounded by counts of records.
package inputformat
