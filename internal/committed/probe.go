package committed

import (
	"context"
	"slices"
	"strings"
)

// A Prober looks for the markers that a listing's own pages do not show. It is safe for concurrent use, and callers
// share its results.
type Prober struct {
	List List
	// Memory bounds the bytes that are held for the log of one directory.
	Memory int64

	signs   memo[Probe, []Sign]
	commits memo[string, *commits]
}

// A Probe asks for the markers in a directory.
type Probe struct {
	Dir string
	// Large says that one page is unlikely to show all of the directory.
	Large bool
	// Above says that only files in its subdirectories are wanted.
	Above bool
}

// Probe returns the verdicts on some directories. A request that fails is a
// verdict too, since it matters only if a file there is wanted.
func (p *Prober) Probe(ctx context.Context, probes []Probe) ([]*Verdict, error) {
	return inParallel(ctx, probes, func(ctx context.Context, probe Probe) (verdicts []*Verdict, _ error) {
		signs, err := p.signs.do(probe, func() ([]Sign, error) { return p.look(ctx, probe) })
		if err != nil {
			return []*Verdict{{Sign: Sign{Dir: probe.Dir}, failure: err}}, nil
		}
		for _, sign := range signs {
			if sign.Kind != Databricks || !probe.Above {
				verdicts = append(verdicts, p.Judge(ctx, sign)...)
			}
		}
		return verdicts, nil
	})
}

func (p *Prober) look(ctx context.Context, probe Probe) ([]Sign, error) {
	switch {
	case probe.Above && strings.HasPrefix(probe.Dir, "file://"):
		// Asking is cheap here, and a stranger's broken link must not fail the read.
		return p.lookAt(ctx, probe.Dir, deltaLog, sinkLog, hudiLog, icebergLog)
	case probe.Large:
		return p.lookAt(ctx, probe.Dir, "_", hudiLog, icebergLog)
	}
	return p.lookAt(ctx, probe.Dir, "")
}

// narrower gives the longer prefixes to list if one page does not hold all the names with some prefix. So a probe
// takes a few requests, however large the directory.
var narrower = map[string][]string{
	"":  {"_", hudiLog, icebergLog, "base_", "delta_"},
	"_": {deltaLog, sinkLog},
}

// lookAt returns the signs of dir among the names with some starts.
func (p *Prober) lookAt(ctx context.Context, dir string, starts ...string) ([]Sign, error) {
	return inParallel(ctx, starts, func(ctx context.Context, start string) ([]Sign, error) {
		page, err := p.List.first(ctx, dir+start)
		if err != nil {
			return nil, err
		}
		var scanner Scanner
		for _, f := range page.Files {
			scanner.See(f.URL)
		}
		for _, url := range page.Dirs {
			scanner.See(url)
		}
		signs := slices.DeleteFunc(scanner.Signs, func(s Sign) bool {
			return s.Dir != dir || s.Kind == MaybeIceberg && start == icebergLog
		})
		if page.Token != "" {
			more, err := p.lookAt(ctx, dir, narrower[start]...)
			return append(signs, more...), err
		}
		if i := slices.IndexFunc(signs, func(s Sign) bool { return s.Kind == MaybeIceberg }); i >= 0 {
			more, err := p.lookAt(ctx, dir, icebergLog)
			return slices.Replace(signs, i, i+1, more...), err
		}
		return signs, nil
	})
}

// Judge returns the verdict that follows from a sign, if any does.
func (p *Prober) Judge(ctx context.Context, sign Sign) []*Verdict {
	v := &Verdict{Sign: sign}
	switch sign.Kind {
	case MaybeIceberg:
		signs, err := p.lookAt(ctx, sign.Dir, icebergLog)
		if err == nil && len(signs) == 0 {
			return nil
		}
		v.Kind, v.failure = Iceberg, err
	case Databricks:
		c, err := p.commits.do(sign.Dir, func() (*commits, error) { return p.readCommits(ctx, sign.Dir) })
		v.settle(ctx, c, err)
	case Sink: // its log may be long, so that waits until a file is wanted
		v.readLog = func(ctx context.Context) (record, error) { return p.readSinkLog(ctx, sign.Dir) }
	}
	return []*Verdict{v}
}
