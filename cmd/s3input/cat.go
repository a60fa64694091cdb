package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"strconv"
	"sync/atomic"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// batchSize is how much is printed, and so committed, at a time.
const batchSize = 128 << 10

func catVerb() verb[line] {
	p := &printer{}
	return verb[line]{
		usage: usage{
			name: "cat", short: "Print the records, in order",
			example: `  s3input cat s3://lake/logs/ | grep ERROR
  s3input cat --sample 20 --output table s3://lake/orders/
  s3input cat --format cloudtrail --dates 2026-03-01..2026-03-07 --columns eventName,userIdentity.arn s3://trail/
  s3input cat --limit 1000000 --rest rest.jsonl s3://lake/logs/
  s3input cat --splits rest.jsonl --rest rest.jsonl
  s3input cat --state logs.state s3://lake/logs/ >> all.log`,
			plans: true, decodes: true, runs: true,
		},
		format: p.formats,
		run:    p.printAll,
	}
}

func (p *printer) printAll(ctx context.Context, s *session[line]) error {
	// Only a row longer than a batch makes the buffer flush by itself.
	p.stdout, p.out = s.stdout, bufio.NewWriterSize(s.stdout, 2*batchSize)
	p.left, p.withSource, s.records = s.limit, s.withSource, &p.printed
	shape := s.shape()
	if shape == nil {
		return p.printWith(ctx, s, p.printBatch)
	}
	shaper := &shaper{printer: p, shape: shape, holdsBack: s.rest == "" && s.state == "", withPartitions: s.withPartitions}
	err := p.printWith(ctx, s, shaper.printBatch)
	if errors.Is(err, errBlocked) { // so the shaper is still at work
		return err
	}
	return cmp.Or(err, s.stdout.unlessBlocked(ctx, func() error { return shaper.finish(err == nil) }))
}

func (p *printer) printWith(ctx context.Context, s *session[line], printBatch inputformat.ScanFunc[line]) error {
	if s.sampleRows > 0 {
		return s.stdout.unlessBlocked(ctx, func() error { return printSample(ctx, s, p, printBatch) })
	}
	return s.read(ctx, false, func(all scanner[line]) error { return all.scanInOrder(printBatch) })
}

// printer prints the rows of one range after another. It leaves errors to Flush.
type printer struct {
	stdout     *output
	out        *bufio.Writer
	left       int64 // until the limit
	printed    atomic.Int64
	withSource bool

	// heldRow returns the present record for an --output other than auto. It is nil if the record is text.
	heldRow func() tabular.Row
	// printRest is the way to finish the present row, or nil. It streams,
	// since escapes can make a line six times as long as its record.
	printRest func(*bufio.Writer)
}

func (p *printer) printBatch(_ context.Context, r *inputformat.RecordReader[line]) error {
	if p.left == 0 {
		return lookPastLimit(r)
	}
	// Plain lines gather in the writer's own buffer, without a call for each.
	lines, room, before := p.out.AvailableBuffer(), batchSize, p.left
	for writes := p.stdout.writes; p.left > 0 && len(lines) < room && r.Next(); p.left-- {
		line := r.Record().Bytes
		if p.printRest == nil && !p.withSource && len(line) < batchSize {
			lines = append(append(lines, line...), '\n')
			continue
		}
		_, _ = p.out.Write(lines)
		p.printRow(r)
		lines, room = p.out.AvailableBuffer(), batchSize-p.out.Buffered()
		if p.stdout.writes != writes { // what is printed must soon be committed
			room = 0
		}
	}
	_, _ = p.out.Write(lines)
	return p.flushRows(before - p.left)
}

func (p *printer) flushRows(n int64) error {
	err := p.out.Flush()
	if err == nil {
		p.printed.Add(n)
	}
	return err
}

func (p *printer) printRow(r *inputformat.RecordReader[line]) {
	if p.withSource {
		at := r.Position()
		b := append(append(p.out.AvailableBuffer(), inputformat.Printable(at.Object.URL)...), '\t')
		b = append(strconv.AppendInt(b, at.Anchor, 10), '\t')
		_, _ = p.out.Write(append(strconv.AppendInt(b, at.Ordinal, 10), '\t'))
	}
	_, _ = p.out.Write(r.Record().Bytes)
	if p.printRest != nil {
		p.printRest(p.out)
	}
	_ = p.out.WriteByte('\n')
}
