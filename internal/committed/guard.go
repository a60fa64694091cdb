package committed

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/inputformat/inputformat/internal/fault"
)

// A Guard finds the tables among files that no listing has come to, such as those of a manifest or an event.
// It looks into each directory once. It is safe for concurrent use.
type Guard struct {
	prober   Prober
	above    memo[string, []Verdict] // on a directory and all that hold it
	report   func(Finding) error
	reported memo[string, struct{}]
}

// NewGuard returns a guard that remembers as many directories as fit some memory. report is as [Sieve.Report].
func NewGuard(list List, memory int64, report func(Finding) error) *Guard {
	const perDirectory = 1 << 10
	g := &Guard{report: report}
	g.above.size, g.prober.signs.size = int(memory/perDirectory), int(memory/perDirectory)
	g.prober.List = func(ctx context.Context, prefix, token string) (Page, error) {
		page, err := list(ctx, prefix, token)
		if err != nil && !errors.Is(err, fault.ErrNotFound) && !fault.IsPassing(err) && ctx.Err() == nil {
			err = unlistable(err.Error()) // which a prober does not take for an empty page
		}
		return page, err
	}
	return g
}

// unlistable is the text of a lasting failure to list, such as a denial.
type unlistable string

func (u unlistable) Error() string { return string(u) }

// Look returns the finding on a file, given the directories that hold it from the top down. The
// finding is a refusal if the file is part of a table, and has no Why if it is known not to be.
func (g *Guard) Look(ctx context.Context, url string, dirs []string) (found Finding, _ error) {
	var inPath Scanner
	inPath.See(url)
	verdicts, err := g.above.do(dirs[len(dirs)-1], func() ([]Verdict, error) { return inParallel(ctx, dirs, g.lookInto) })
	for _, v := range slices.Concat(verdicts, verdictsOn(inPath.Signs)) {
		switch {
		case v.failure != nil:
			why := fmt.Errorf("%w: its files are read, though a table's marker cannot be looked for (%w); a table's files include deleted rows", fault.ErrDenied, v.failure)
			found = Finding{Dir: dirs[0], Why: why}
		case v.Kind.isTable() && v.covers(url[len(v.Dir):]):
			return Finding{Dir: v.table(), Why: v.explain(), Refused: true}, nil
		}
	}
	return found, err
}

func (g *Guard) lookInto(ctx context.Context, dir string) ([]Verdict, error) {
	probe := Probe{Dir: dir, Above: true}
	signs, err := g.prober.signs.do(probe, func() ([]Sign, error) { return g.prober.look(ctx, probe) })
	if errors.As(err, new(unlistable)) {
		return []Verdict{{Sign: Sign{Dir: dir}, failure: err}}, nil
	}
	return verdictsOn(signs), err
}

func verdictsOn(signs []Sign) (verdicts []Verdict) {
	for _, sign := range signs {
		verdicts = append(verdicts, Verdict{Sign: sign})
	}
	return verdicts
}

// Report tells of a finding, unless it has done so before, and returns the answer to it.
func (g *Guard) Report(f Finding) error {
	if f.Why == nil {
		return nil
	}
	_, err := g.reported.do(fmt.Sprint(f.Dir, f.Refused), func() (struct{}, error) { return struct{}{}, g.report(f) })
	return err
}
