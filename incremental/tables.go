package incremental

import (
	"cmp"
	"errors"
	"maps"

	"github.com/inputformat/inputformat/incremental/internal/state"
	"github.com/inputformat/inputformat/internal/tablehook"
)

// positions moves each table on, from snapshot to snapshot, as their files get done.
type positions struct {
	byRoot   map[string]tablehook.Position
	hasMoved bool // since the last commit

	stages  map[string][]*stage // of each table that this run has listed, those that are not done
	listing *stage              // which takes the files that are listed now
	target  string              // the snapshot that their table is at
	open    map[state.Entry]*stage
}

// A stage is the files that lead to a snapshot from the one before.
type stage struct {
	root, snapshot string
	open           int // of its files
}

func newPositions(stored map[string]tablehook.Position) *positions {
	m := &positions{byRoot: map[string]tablehook.Position{}, stages: map[string][]*stage{}, open: map[state.Entry]*stage{}}
	maps.Copy(m.byRoot, stored)
	return m
}

// begin returns where a table stands, whose listing begins.
func (m *positions) begin(root, snapshot string) (tablehook.Position, error) {
	if _, isRepeated := m.stages[root]; isRepeated {
		return tablehook.Position{}, errors.New("two paths name this table, and a state follows only one of its snapshots")
	}
	m.stages[root], m.listing, m.target = nil, &stage{root: root}, snapshot
	return cmp.Or(m.byRoot[root], tablehook.Position{From: snapshot, Seen: snapshot, IsNew: true}), nil
}

// see moves the position's Seen. That waits until the table has found that its snapshot follows on.
func (m *positions) see() {
	position := m.byRoot[m.listing.root]
	position.From, position.Seen = cmp.Or(position.From, m.target), m.target
	m.byRoot[m.listing.root] = position
}

// add notes a file that is still to be read. The listing may ask about it again later.
func (m *positions) add(file state.Entry) {
	if m.open[file] == nil {
		m.see()
		m.open[file] = m.listing
		m.listing.open++
	}
}

// listed ends a stage.
func (m *positions) listed(root, snapshot string) {
	m.see()
	m.listing.snapshot = snapshot
	m.stages[root], m.listing = append(m.stages[root], m.listing), &stage{root: root}
	m.move(root)
}

// finish notes that an object is done, which may be the file of a table.
func (m *positions) finish(object state.Entry) {
	if s := m.open[object]; s != nil {
		delete(m.open, object)
		s.open--
		m.move(s.root)
	}
}

func (m *positions) move(root string) {
	position, stages := m.byRoot[root], m.stages[root]
	for ; len(stages) > 0 && stages[0].open == 0; stages = stages[1:] {
		position.From, position.IsRead = stages[0].snapshot, true
	}
	m.hasMoved = m.hasMoved || position != m.byRoot[root]
	m.byRoot[root], m.stages[root] = position, stages
}

// areReached reports that nothing has been read of any table beyond its position.
func (m *positions) areReached() bool {
	for _, position := range m.byRoot {
		if !position.IsRead || position.From != position.Seen {
			return false
		}
	}
	return true
}
