package filter

import (
	"sync"

	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/hive"
	"github.com/inputformat/inputformat/internal/listing"
)

// A partitionTest is a comparison, as it applies to the directories in a URL.
type partitionTest struct {
	comparison expr.Condition
	unstorable error // why a split could not carry the comparison, or nil
	// A NOT may be put above the comparison later, so both tests are at hand. A long list is made ready only if a path needs it.
	itself, opposite func() *expr.TextTest
}

func newPartitionTest(c expr.Condition) *partitionTest {
	return &partitionTest{
		comparison: c, unstorable: expr.CheckText(c),
		itself:   sync.OnceValue(func() *expr.TextTest { return expr.NewTextTest(c, false) }),
		opposite: sync.OnceValue(func() *expr.TextTest { return expr.NewTextTest(c, true) }),
	}
}

// admits reports whether the comparison, or with isNegated its opposite, is true of a partition.
func (t *partitionTest) admits(p hive.Partition, isNegated bool) (bool, error) {
	test := t.itself
	if isNegated {
		test = t.opposite
	}
	if p.Null {
		return test().Null, nil
	}
	return test().MetByPartition(p.Value)
}

func (t *partitionTest) rows(url string, isNegated bool) (expr.Condition, error) {
	p, found := hive.Find(url, t.comparison.Column)
	if !found {
		return t.comparison, t.unstorable
	}
	isAdmitted, err := t.admits(p, isNegated)
	return expr.Always(isAdmitted != isNegated), err // the NOT above turns it back
}

func (t *partitionTest) visit(url string, isNegated bool) listing.Visit {
	p, found := hive.Find(url, t.comparison.Column)
	if !found {
		return listing.VisitEach
	}
	isAdmitted, err := t.admits(p, isNegated)
	if isAdmitted || err != nil { // an error counts only if an object is at stake
		return listing.VisitAll
	}
	return listing.VisitNone
}
