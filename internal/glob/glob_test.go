package glob

import (
	"fmt"
	"testing"
)

// What a name costs is the nodes of the state, and their edges that are not literal.
func TestAThousandNamesCostOneLookup(t *testing.T) {
	var patterns []string
	for i := range 1000 {
		patterns = append(patterns, fmt.Sprintf("**/p-%d.log", i))
	}
	root, err := Compile(true, patterns...)
	dir, name := root.EnterPath("day=1/hour=1/p-999.log")
	if err != nil || !dir.Match(name, false) || dir.Match("p-1000.log", false) {
		t.Fatal("wrong matches:", err)
	}
	if len(dir.nodes) != 1 || len(dir.nodes[0].wild) > 0 {
		t.Errorf("%d nodes", len(dir.nodes))
	}
}
