package main

import (
	"bufio"
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/inputformat/inputformat"
)

var lsVerb = verb[unseen]{
	usage: usage{
		name: "ls", short: "List the objects that would be read: time, size and URL",
		example: `  s3input ls s3://lake/logs/
  s3input ls --include '*.gz' --modified-since 24h 's3://lake/logs/dt=2026-*/'`,
	},
	format: decoded,
	run: func(ctx context.Context, s *session[unseen]) error {
		s.in.OnUncommitted = s.warn
		out := bufio.NewWriterSize(s.stdout, 32<<10)
		for o, err := range s.in.ListStatus(ctx) {
			if err == nil {
				_, err = out.Write(appendEntry(out.AvailableBuffer(), o, s.urlOnly))
			}
			if err != nil {
				return cmp.Or(err, out.Flush())
			}
		}
		return out.Flush()
	},
}

func appendEntry(b []byte, o inputformat.Object, urlOnly bool) []byte {
	if !urlOnly {
		const padding = "             " // a space, and 12 for the size
		size := strconv.FormatInt(o.Size, 10)
		b = o.Modified.UTC().AppendFormat(b, time.RFC3339)
		b = append(append(append(b, padding[:max(1, len(padding)-len(size))]...), size...), ' ')
	}
	return append(append(b, inputformat.Printable(o.URL)...), '\n')
}
