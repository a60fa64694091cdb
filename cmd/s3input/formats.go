package main

import (
	"fmt"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/text"
)

// row is a record of any format, as cat prints it.
type row struct {
	line    []byte // borrowed
	scratch []byte // for formats that have to build the line
}

// output is what a verb wants of each record.
type output int

const (
	counted output = iota // only that it decodes
	printed
	described // one row for each object, which says what it is
)

type formatOptions struct {
	name, codec string
	delimiter   string
	header      int64
	maxRecord   int64
	overlong    string
}

func (o *formatOptions) register(f flagSet, decodes bool) {
	f.choice(&o.name, "format", "format of the records; auto goes by each object's first bytes, then its name", "auto", "text", "seqfile")
	if !decodes {
		return
	}
	f.StringVar(&o.codec, "codec", "", "force this `CODEC` on every object: "+strings.Join(codec.Names(), ", "))
	f.complete("codec", codec.Names())
	f.StringVar(&o.delimiter, "delimiter", "", "text: the `BYTES` that end a record, in place of LF, CRLF and CR")
	f.Var(count{&o.header, 0}, "skip-header", "text: skip `N` lines at the top of each object")
	f.Var(size{&o.maxRecord, 1}, "max-record", "longest record (default 64MiB, or a quarter of --memory)")
	f.choice(&o.overlong, "overlong", "text: what to do with a longer one", "fail", "truncate", "skip")
}

func (o *formatOptions) format(out output) (inputformat.Format[row], error) {
	var codecs codec.Set
	if codecs.Force = codecs.ByName(o.codec); o.codec != "" && codecs.Force == nil {
		return nil, fmt.Errorf("--codec %q is unknown: choose from %s", o.codec, strings.Join(codec.Names(), ", "))
	}
	all := auto{text: o.text(out, codecs), seqfile: o.seqfile(out)}
	return map[string]inputformat.Format[row]{"auto": all, "text": all.text, "seqfile": all.seqfile}[o.name], nil
}

func (o *formatOptions) seqfile(out output) inputformat.Format[row] {
	return present(out, seqfile.Views{MaxLength: o.maxRecord}, func(pair *seqfile.View, r *row) (err error) {
		r.scratch, err = pair.AppendText(r.scratch[:0])
		r.line = r.scratch
		return err
	}, func(src *inputformat.Source) (string, error) {
		header, err := seqfile.ReadHeader(src.ReaderFrom(0, 0))
		return fmt.Sprint(header), err
	})
}

func (o *formatOptions) text(out output, codecs codec.Set) inputformat.Format[row] {
	overlong := map[string]text.Overlong{"truncate": text.Truncate, "skip": text.Drop}[o.overlong]
	format := text.Views{Delimiter: o.delimiter, Header: int(o.header), MaxLength: o.maxRecord, Overlong: overlong, Codecs: codecs}
	return present(out, format, func(line *text.View, r *row) error {
		r.line = line.Bytes
		return nil
	}, func(src *inputformat.Source) (string, error) {
		return "text, codec " + codecs.Detect(src.Object.URL, src.Head()).Name, nil
	})
}

// present adapts a format to what a verb wants of it.
func present[T any](out output, f inputformat.Format[T], render func(*T, *row) error, describe func(*inputformat.Source) (string, error)) inputformat.Format[row] {
	switch out {
	case counted:
		return inputformat.Map(f, func(*T, *row) error { return nil })
	case described:
		return description{inputformat.Map(f, render), describe}
	default:
		return inputformat.Map(f, render)
	}
}
