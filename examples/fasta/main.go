// Command fasta prints the length and header of each sequence in FASTA files.
//
//	go run ./examples/fasta examples/fasta/testdata/sample.fa.gz
//	go run ./examples/fasta s3://lake/genomes/
//
// It shows how to write a format and a codec of your own, with only the public API. A format turns the bytes of one
// range into records. The library does the listing, planning, fetching, retries and checkpoints. Follow the steps
// below in fasta.go. The documentation of inputformat.Format lists the tools that this example does not need.
//
// # 1. Choose the anchor
//
// Each record has an anchor: an offset in the stored bytes that never decreases. A range owns the records anchored in
// [Start, End). So choose an anchor from which a reader can find the record, having seen nothing before it.
//
// A FASTA record begins with '>' at the start of a line. A reader that starts at a '>' cannot tell whether a line
// starts there, but a reader that starts at the LF before it can. That LF is the anchor. A record at the very top has
// the anchor 0.
//
//	> a \n A C G T \n > b \n T T \n
//	▲              ▲
//	anchor of a    anchor of b
//
// Under a codec, [codec.Chunk.AnchorAt] gives the anchor of a decoded byte: the start of its block, or 0 if the data
// can only be read whole. The format need not know which. If your format cannot be split at all, set Layout.Access to
// Whole and anchor every record at 0.
//
// # 2. Lay out and open
//
// [FASTA.Layout] starts from textio.Layout, which knows whether the object's codec can be split. It adds the format's
// name to Settings. Add each setting that changes which records there are, too: a checkpoint is refused under other
// Settings.
//
// [FASTA.Open] calls textio.Open, which decompresses, drops a byte-order mark and decodes UTF-16. The text comes in
// chunks that may end anywhere, and goes on past the range's End, so that you can finish the last record. scanner.go
// cuts the chunks into pieces of lines, each with the anchor of the byte before it. A binary format reads
// src.Reader() instead.
//
// # 3. Decode
//
// A range may start in the middle of a record, so decoder.findFirst looks for the first record. decoder.Next then
// returns each record with its anchor, and io.EOF at the first record that is anchored at or past End. The library
// drops the records that a checkpoint has passed. For bad data, wrap inputformat.ErrCorrupt. The library adds the
// object and the offset.
//
// A record is the caller's to keep, so it may share no memory with a chunk or with a buffer that you reuse. To spare
// the copy, set Layout.Lends: a record is then valid only until the next is read.
//
// # 4. Bound the memory
//
// Claim memory from the budget before you allocate it. In decoder.keep, Claim.Grow does both for the record's buffer.
// Refusing a record that is too long is up to you. Add a Remedy, which tells the user the setting that helps.
//
// # 5. Let it be entered midway
//
// This step is optional. Under gzip all anchors are 0, so a checkpoint would replay the object from its top, and
// indexing could not cut the object. Restart points solve both problems, and take two calls. decoder.Next calls Mark
// with the offset of each record in the text, and Mark now and then makes a restart point there. decoder.Enter
// resumes at such a point.
//
// Open has run before Enter, so a file's header needs no saving. Give Mark any other state that comes from earlier
// records, such as a line number, and textio's Enter returns it. The library adds the codec's state, and encrypts
// both.
//
// # 6. Test it
//
//	if err := formattest.Check(withBGZF, "sample.fa.gz", data); err != nil {
//		t.Fatal(err)
//	}
//
// Check cuts, fetches, resumes and indexes the data in many ways, and compares each result with one serial read. It
// also catches a record that changes while the caller keeps it. Your own test must check that the serial read is
// right.
//
// # A codec that can be split
//
// BGZF, which bgzip writes, is gzip in blocks of up to 64 KiB. The codec [BGZF] (bgzf.go) sets OpenBlocks, which
// makes it splittable for every format that has it in its [codec.Set].
//
// The hard part is to find a block from the middle of an object, since a wrong guess repeats or invents records.
// findBlock (entry.go) does that, at the cost of one more request for each range but the first. From there on,
// blocks.go reads the blocks in order and inflates them through inputformat.Tasks, which uses spare cores and keeps
// the order. A chunk's anchor is the start of its block.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/s3input"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: fasta PATH...")
	}
	if err := run(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, out io.Writer, paths []string) error {
	format := FASTA{Codecs: codec.Set{Extra: []*codec.Codec{BGZF}}}
	in, err := s3input.New(ctx, format, paths...)
	if err != nil {
		return err
	}
	defer in.Close()
	for record, err := range in.Records(ctx) {
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "%d\t%s\n", len(record.Sequence), record.Header)
	}
	return nil
}
