package incremental

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/incremental/internal/state"
	"github.com/inputformat/inputformat/internal/runner"
	"github.com/inputformat/inputformat/internal/tablehook"
)

// progress is a state as a run moves it on. The listing asks it what is left, while batches tell it what they took.
type progress struct {
	state      *state.State
	overwrites Overwrites
	isBegun    bool
	known      state.Set           // when the run began; a listing has no object twice
	unlisted   []inputformat.Range // of versions that can be read, though they are replaced

	mu        sync.Mutex
	source    *source
	rests     map[state.Entry]rest
	done      state.Entries // since the last commit
	positions *positions
	hasFound  bool // the listing has come to an object or a table
}

func newProgress(ctx context.Context, s *state.State, source *source, overwrites Overwrites, restarts bool) (_ *progress, err error) {
	p := &progress{
		state: s, source: source, overwrites: overwrites, isBegun: !s.IsNew(),
		rests: map[state.Entry]rest{}, positions: newPositions(s.Contents().Tables),
	}
	for _, split := range s.Contents().Rests {
		o, left := split.Ranges[0].Object(), rest(split.Ranges)
		if restarts {
			left = source.share(o)
		}
		p.rests[state.EntryOf(o)] = left
	}
	p.known, err = s.Load(ctx, slices.Collect(maps.Keys(p.rests)))
	return p, err
}

// splits yields all that is left.
func (p *progress) splits(ctx context.Context) iter.Seq2[inputformat.Split, error] {
	return func(yield func(inputformat.Split, error) bool) {
		for _, r := range p.unlisted {
			if !yield(inputformat.Split{Ranges: []inputformat.Range{r}}, nil) {
				return
			}
		}
		past := runner.Past{
			Left: p.left, IsDone: p.isDone, Table: p.table, Listed: p.listed, Noted: p.noted,
			Notes: p.source.Notes, IsBegun: p.isBegun, Paths: p.source.knownPaths,
		}
		for split, err := range p.source.splitsAfter(ctx, past) {
			if !yield(split, cmp.Or(err, p.plan(split))) {
				return
			}
		}
	}
}

func (p *progress) plan(split inputformat.Split) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range split.Ranges {
		if err := p.source.note(r, p.positions.byRoot); err != nil {
			return &inputformat.Error{URL: r.URL, Offset: -1, Err: err}
		}
	}
	return nil
}

func (p *progress) left(o inputformat.Object) ([]inputformat.Range, error) {
	if o.Size == 0 || p.state.Owns(o.URL) {
		return nil, nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	entry := state.EntryOf(o)
	p.hasFound = true
	left, err := p.restOf(o, entry)
	if len(left) > 0 && o.Table.Format != "" {
		p.positions.add(entry)
	}
	return left, err
}

func (p *progress) isDone(o inputformat.Object) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	entry := state.EntryOf(o)
	start, end := p.known.Versions(entry)
	return start < end && p.rests[entry] == nil
}

func (p *progress) restOf(o inputformat.Object, entry state.Entry) (rest, error) {
	if rest, isPartlyRead := p.rests[entry]; isPartlyRead {
		return rest.in(o), nil
	}
	start, end := p.known.Versions(entry)
	switch versions := p.known[start:end]; {
	case slices.Contains(versions, entry), len(versions) > 0 && p.overwrites == Ignore:
		return nil, nil
	case len(versions) > 0 && p.overwrites == Refuse:
		return nil, inputformat.Advise(ErrOverwritten,
			inputformat.Remedy{When: "to read it whole, with any records that were read before", Field: "Overwrites", Value: Read},
			inputformat.Remedy{When: "to leave it out", Field: "Overwrites", Value: Ignore})
	}
	return p.source.share(o), nil
}

func (p *progress) table(root, snapshot string) (tablehook.Position, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hasFound = true
	if err := p.source.noteTable(root); err != nil {
		return tablehook.Position{}, err
	}
	return p.positions.begin(root, snapshot)
}

func (p *progress) noted(notes []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.source.Notes = notes
}

func (p *progress) listed(root, snapshot string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.positions.listed(root, snapshot)
}

// advance notes what a call has left of the first ranges of its split.
func (p *progress) advance(split inputformat.Split, left []inputformat.Range) (hasMoved bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, now := range left {
		was := split.Ranges[i]
		entry := state.EntryOf(was.Object())
		before, isPartlyRead := p.rests[entry]
		isUnmoved := was.Start == now.Start && was.End == now.End && was.Delivered == now.Delivered
		if was.Start == was.End || isUnmoved && !isPartlyRead {
			continue
		}
		if !isPartlyRead {
			before = p.source.share(was.Object())
		}
		p.set(entry, before.after(was, now))
		p.source.noteFormat(was)
		hasMoved = hasMoved || !isUnmoved
	}
	return hasMoved
}

func (p *progress) set(entry state.Entry, left rest) {
	p.rests[entry] = left
	if len(left) == 0 {
		delete(p.rests, entry)
		p.done = append(p.done, entry)
		p.positions.finish(entry)
	}
}

// isAhead reports that there is something to commit, though no record was taken.
func (p *progress) isAhead() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.positions.hasMoved || len(p.done) > 0
}

// take returns what to commit: the entries are to be added, or else are all that there are.
func (p *progress) take() (_ state.Contents, done state.Entries, areAll bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := state.Contents{Source: p.source.Source, Tables: maps.Clone(p.positions.byRoot)}
	for _, rest := range p.rests {
		c.Rests = append(c.Rests, rest.stored())
	}
	slices.SortFunc(c.Rests, func(a, b inputformat.Split) int {
		return cmp.Or(cmp.Compare(a.Ranges[0].URL, b.Ranges[0].URL), cmp.Compare(a.Ranges[0].Table.Change, b.Ranges[0].Table.Change))
	})
	positionsSayAll := p.positions.hasMoved && p.positions.areReached() && !p.source.HasFiles
	done, p.done, p.positions.hasMoved = p.done, nil, false
	if positionsSayAll {
		return c, nil, true
	}
	return c, done, false
}

// explainMissing adds the ways on to the error for a table's file that is gone before it was read.
func (p *progress) explainMissing(err error) error {
	at, isLocated := errors.AsType[*inputformat.Error](err)
	p.mu.Lock()
	defer p.mu.Unlock()
	if !isLocated || !errors.Is(err, inputformat.ErrNotFound) || p.positions.open[state.EntryOfTableFile(at.URL)] == nil {
		return err
	}
	err = fmt.Errorf("%w; a job reads each file as it was first written, and after a compaction nothing tells its rows from those that were read; "+
		"to read the table anew, start with another state", err)
	return inputformat.Advise(err, inputformat.Remedy{When: "to go on without its rows", Field: "Skip.Missing"})
}
