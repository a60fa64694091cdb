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
// # From paths to records
//
// Data goes one way, and each stage streams:
//
//	paths ──▶ objects ──▶ splits ──▶ bytes ──▶ records
//	     ListStatus    Splits   RangeReader  Format
//
// [Input.Records] runs all of it in order and [Input.Scan] in parallel. To spread
// the work over machines, send each a [Split] and call [Input.Open] there. To
// stop and go on later, see [Job] and [RecordReader.Rest].
//
// # The rule of ownership
//
// Every record has an anchor: an offset in the object's stored bytes that never
// decreases and that several records may share. A [Range] owns exactly the
// records anchored in [Start, End).
//
//	the first record of an object        0
//	a line after LF, CR or CRLF          the last byte of that terminator
//	a record after a custom delimiter    the first byte of that delimiter
//	a pair in a SequenceFile             the start of the sync mark before it
//	text under bzip2                     the start of a compressed block
//	a Parquet row                        the start of its row group
//	whatever cannot be entered midway    0
//
// So any cut is correct, whoever made it; planning well only saves work. And a
// checkpoint is just a split that starts at an anchor, with the number of
// records already delivered there.
package inputformat
