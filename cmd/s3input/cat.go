package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"strconv"
	"sync/atomic"

	"github.com/inputformat/inputformat"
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
		format: lineFormats,
		run:    p.printAll,
	}
}

func (p *printer) printAll(ctx context.Context, s *session[line]) error {
	widenPipe(s.stdout.to)
	// Only a row longer than a batch makes the buffer flush by itself.
	p.stdout, p.out = s.stdout, bufio.NewWriterSize(s.stdout, 2*batchSize)
	p.left, p.withSource, p.withPartitions, s.records = s.limit, s.withSource, s.withPartitions, &p.printed
	shape := s.shape()
	if shape == nil {
		return p.printWith(ctx, s, p.printBatch)
	}
	shaper := &shaper{printer: p, shape: shape, holdsBack: s.rest == "" && s.state == ""}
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
	stdout                     *output
	out                        *bufio.Writer
	left                       int64 // until the limit
	printed                    atomic.Int64
	withSource, withPartitions bool

	suffix   []byte // a tab and the value for each partition
	suffixOf string // the URL of its object
}

func (p *printer) printBatch(_ context.Context, r *inputformat.RecordReader[line]) error {
	if p.left == 0 {
		return lookPastLimit(r)
	}
	// Plain lines gather in the writer's own buffer, without a call for each.
	lines, room, before := p.out.AvailableBuffer(), batchSize, p.left
	for writes := p.stdout.writes; p.left > 0 && len(lines) < room && r.Next(); p.left-- {
		l := r.Record()
		isWhole := l.row == nil && !p.withPartitions || l.row != nil && len(l.text) > 0
		if isWhole && !p.withSource && len(l.text) < batchSize {
			lines = append(append(lines, l.text...), '\n')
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
		b := append(append(p.out.AvailableBuffer(), inputformat.Printable(at.URL())...), '\t')
		b = append(strconv.AppendInt(b, at.Anchor, 10), '\t')
		_, _ = p.out.Write(append(strconv.AppendInt(b, at.Ordinal, 10), '\t'))
	}
	l := r.Record()
	_, _ = p.out.Write(l.text)
	switch {
	case l.row == nil && p.withPartitions:
		_, _ = p.out.Write(p.suffixFor(r.Position().Object))
	case l.row != nil && len(l.text) == 0:
		l.row.WriteJSON(p.out)
	}
	_ = p.out.WriteByte('\n')
}

func (p *printer) suffixFor(o inputformat.Object) []byte {
	if o.URL == p.suffixOf {
		return p.suffix
	}
	p.suffix, p.suffixOf = p.suffix[:0], o.URL
	for _, partition := range o.Partitions() {
		value := inputformat.Printable(partition.Value)
		if partition.Null {
			value = `\N`
		}
		p.suffix = append(append(p.suffix, '\t'), value...)
	}
	return p.suffix
}
