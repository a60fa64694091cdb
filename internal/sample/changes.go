package sample

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// A Replica is a copy of a table: how often it has each row, by the row's JSON.
type Replica map[string]int

// Apply takes changes whose last four columns are those of a change. It fails the test if a change takes away a row that
// is not there, or does so after its commit has added a row. It returns the commits in the order in which they came.
func (r Replica) Apply(t testing.TB, changes []tabular.Row) (commits []int64) {
	t.Helper()
	hasAdded := false
	for _, change := range changes {
		own := len(change.Names) - 4
		row := string(tabular.Row{Names: change.Names[:own], Values: change.Values[:own]}.AppendJSON(nil))
		kind, commit := tabular.ChangeKind(change.Values[own].(string)), change.Values[own+1].(int64)
		if len(commits) == 0 || commits[len(commits)-1] != commit {
			commits, hasAdded = append(commits, commit), false
		}
		if kind.Adds() {
			r[row], hasAdded = r[row]+1, true
			continue
		}
		if hasAdded || r[row] == 0 {
			t.Errorf("the commit %d has the %s of %s too late, or for a row that is not there", commit, kind, row)
		}
		r[row]--
		if r[row] == 0 {
			delete(r, row)
		}
	}
	return commits
}

// String is as [Printed] gives the rows.
func (r Replica) String() string {
	var all strings.Builder
	for _, row := range slices.Sorted(maps.Keys(r)) {
		all.WriteString(strings.Repeat(row+"\n", max(0, r[row])))
	}
	return all.String()
}

// A History is the snapshots of a table, oldest first, which all have the same columns.
type History struct {
	Store     inputformat.Store
	Path      string
	Snapshots []int64
	// Rows returns the files of a snapshot, and Changes those of the changes up to it.
	Rows    func(at int64) tabular.Files
	Changes func(after *int64, at int64) tabular.Files
}

func (h History) input(files tabular.Files, where []string) *inputformat.Input[tabular.Row] {
	in := &inputformat.Input[tabular.Row]{Store: h.Store, Format: tabular.Rows(files, tabular.Choice{}), Paths: []string{h.Path}}
	for _, condition := range where {
		in.Filters = append(in.Filters, inputformat.Where(condition))
	}
	return in
}

// Check tests that each snapshot, with the later changes applied in order, is each later snapshot. The changes
// up to the last snapshot must be the same when they are cut small, resumed and read elsewhere.
func (h History) Check(t testing.TB, where ...string) {
	t.Helper()
	read := func(files tabular.Files) []tabular.Row {
		t.Helper()
		rows, err := All(h.input(files, where))
		if err != nil {
			t.Fatal(err)
		}
		return rows
	}
	var rows []string
	for _, snapshot := range h.Snapshots {
		rows = append(rows, Printed(read(h.Rows(snapshot))))
	}
	for i, after := range h.Snapshots {
		var changes []tabular.Row
		for j := i; j < len(h.Snapshots); j++ {
			replica := Replica{}
			replica.Apply(t, read(h.Changes(nil, after)))
			changes = read(h.Changes(&after, h.Snapshots[j]))
			commits := replica.Apply(t, changes)
			later := slices.DeleteFunc(slices.Clone(h.Snapshots[i+1:j+1]), func(id int64) bool { return !slices.Contains(commits, id) })
			if replica.String() != rows[j] || !slices.Equal(commits, later) {
				t.Fatalf("%q, from %d to %d, by the commits %d: got\n%swant\n%s", where, after, h.Snapshots[j], commits, replica, rows[j])
			}
		}
		in := h.input(h.Changes(&after, h.Snapshots[len(h.Snapshots)-1]), where)
		in.SplitSize = 200
		if spread, err := Spread(t, in, tabular.Rows(h.Changes(nil, -7), tabular.Choice{}), 3); err != nil || Printed(spread) != Printed(changes) {
			t.Fatalf("%q, after %d, in splits: %v, got\n%swant\n%s", where, after, err, Printed(spread), Printed(changes))
		}
	}
}
