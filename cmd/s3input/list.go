package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/inputformat/inputformat"
)

var lsVerb = verb[unseen]{
	usage: usage{
		name: "ls", short: "List the objects that would be read: time, size and URL",
		example: `  s3input ls s3://lake/logs/
  s3input ls --recursive=false s3://lake/
  s3input ls --include '*.gz' --modified-since 24h 's3://lake/logs/dt=2026-*/'`,
		browses: true,
	},
	format: decoded,
	run: func(ctx context.Context, s *session[unseen]) error {
		out := bufio.NewWriterSize(s.stdout, 32<<10)
		var dirs []string // may be told ahead of their turn
		printDirs := func(before string) {
			for ; len(dirs) > 0 && (before == "" || dirs[0] < before); dirs = dirs[1:] {
				_, _ = out.Write(appendDir(out.AvailableBuffer(), dirs[0], s.urlOnly)) // the writer keeps the error
			}
		}
		s.in.OnUncommitted, s.in.OnSubdirectory = s.warn, func(url string) { dirs = append(dirs, url) }
		for o, err := range s.in.ListStatus(ctx) {
			printDirs(o.URL)
			if err == nil {
				_, err = out.Write(appendEntry(out.AvailableBuffer(), o, s.urlOnly))
			}
			if err != nil {
				return cmp.Or(err, out.Flush())
			}
		}
		printDirs("")
		return out.Flush()
	},
}

func appendDir(b []byte, url string, urlOnly bool) []byte {
	if !urlOnly {
		b = fmt.Appendf(b, "%33s ", "DIR") // under the time and the size
	}
	return append(append(b, inputformat.Printable(url)...), '\n')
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
