package inputformat

import (
	"sync"

	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/hive"
	"github.com/inputformat/inputformat/internal/listing"
)

// Where accepts the rows that meet a condition in SQL, on partitions or on the columns of any format:
//
//	day >= '2026-03-01' and (region in ('eu', 'us') or coupon is not null) and sku like 'C-%'
//
// It takes = != <> < <= > >=, [NOT] IN, [NOT] BETWEEN, IS [NOT] NULL, [NOT] LIKE, AND, OR, NOT and parentheses.
// As in SQL, a null meets neither a comparison nor its opposite. A value needs no quotes unless it holds
// a comma or a keyword, and = and != take a list: city=New York, region=eu,us. For a value that comes
// from elsewhere, use [Col].
//
// A value takes the type of its column. Where the data has no types, as in partitions and CSV, a bare
// number or date compares as a number or date, and a quoted value as text. If the answer would be a guess, as
// for day>5 on day=unknown, the read fails, unless another condition settles it. A name that is neither a
// partition of some path nor a column of some object fails too. docs/conditions.md has the details.
//
// Partitions that cannot match are not listed. An object whose path does not settle the condition carries
// the rest of it in [Object.Where], and so do the object's splits.
func Where(condition string) Filter { return filterOf(expr.Parse(condition)) }

// filterOf gives each comparison of a condition its test of partitions.
func filterOf(c Condition, err error) Filter {
	if err != nil {
		return Filter{err: err}
	}
	return Filter{condition: expr.Map(c, func(c Condition, _ bool) Condition { return expr.Attach(c, newPartitionTest(c)) })}
}

// A partitionTest is a comparison, as it applies to the directories in a URL.
type partitionTest struct {
	comparison Condition
	unstorable error // why a split could not carry the comparison, or nil
	// A NOT may be put above the comparison later, so both tests are at hand. A long list is made ready only if a path needs it.
	itself, opposite func() *expr.TextTest
}

func newPartitionTest(c Condition) *partitionTest {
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

func (t *partitionTest) rows(o Object, _ string, isNegated bool) (Condition, error) {
	p, found := hive.Find(o.URL, t.comparison.Column)
	if !found {
		return t.comparison, t.unstorable
	}
	isAdmitted, err := t.admits(p, isNegated)
	return expr.Always(isAdmitted != isNegated), err // the NOT above turns it back
}

func (t *partitionTest) visit(url, _ string, isNegated bool) listing.Visit {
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
