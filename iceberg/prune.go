package iceberg

import (
	"fmt"
	"math"
	"math/big"
	"time"

	lib "github.com/apache/iceberg-go"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/tabular"
)

// A pruner rules out the manifests and files that cannot have a wanted row.
type pruner struct {
	*snapshot
	*table.Filter
	projections map[projectionKey][]projection
}

type projectionKey struct {
	spec int32
	*tabular.Comparison
}

// A projection is what a comparison asks of one field of a partition.
type projection struct {
	*tabular.Comparison
	index int // of the field in its spec
	t     lib.Type
	width int64 // of the transform "truncate", or 0
}

// mayHaveWrapped reports whether a partition's value may be that of the least numbers. Truncating those
// overflows in Java: with a width of 10, the least long falls in the partition 9223372036854775806.
func (to projection) mayHaveWrapped(value any) bool {
	n, isInteger := value.(int64)
	return isInteger && (n > math.MaxInt64-to.width || math.MaxInt32-to.width < n && n <= math.MaxInt32)
}

func (s *snapshot) newPruner(filter *table.Filter) *pruner {
	return &pruner{s, filter, map[projectionKey][]projection{}}
}

func (p *pruner) admitsManifest(m *manifest) bool {
	return p.MayWant(func(c *tabular.Comparison, path []*table.Field) bool {
		for _, to := range p.project(m.SpecID, c, path[len(path)-1]) {
			if to.index >= len(m.Partitions) {
				continue
			}
			summary := m.Partitions[to.index]
			bounds := tabular.Bounds{Min: boundOf(summary.Lower, to.t), Max: boundOf(summary.Upper, to.t)}
			bounds.HasNoNull = summary.ContainsNull != nil && !*summary.ContainsNull
			if !to.mayHaveWrapped(bounds.Max) && !to.MayMeet(bounds) {
				return false
			}
		}
		return true
	})
}

func (p *pruner) admitsFile(e *entry, partition []any) bool {
	return p.MayWant(func(c *tabular.Comparison, path []*table.Field) bool {
		column := path[len(path)-1]
		for _, to := range p.project(e.manifest.SpecID, c, column) {
			value := rowValue(partition[to.index], to.t)
			isKnown := value != nil || partition[to.index] == nil
			if isKnown && !to.mayHaveWrapped(value) && !to.Meets(value) {
				return false
			}
		}
		// Delta's UniForm copies bounds that are cut to milliseconds.
		t := p.types[column.ID].Type
		bounds := tabular.Bounds{
			Min: table.Shifted(boundOf(e.File.Lower.of(column.ID), t), -time.Millisecond),
			Max: table.Shifted(boundOf(e.File.Upper.of(column.ID), t), time.Millisecond),
		}
		// Only a null count of 0 is believed, since ClickHouse has given each file the count of its whole insert.
		// And some writers do not count the nulls of the struct around a field.
		nulls := e.File.Nulls.of(column.ID)
		bounds.HasNoNull = nulls != nil && *nulls == 0 && len(path) == 1
		return c.MayMeet(bounds)
	})
}

// project returns what a comparison of a column asks of the partitions of a spec.
func (p *pruner) project(spec int32, c *tabular.Comparison, column *table.Field) []projection {
	key := projectionKey{spec, c}
	all, isKnown := p.projections[key]
	if isKnown {
		return all
	}
	for i, field := range p.specs[spec].Fields() {
		if len(field.SourceIDs) != 1 || field.SourceID() != column.ID {
			continue
		}
		to := projection{index: i, t: p.partitionType(field)}
		source := p.types[column.ID].Type
		switch transform := field.Transform.(type) {
		case lib.IdentityTransform:
			to.Comparison = c
		case lib.TruncateTransform:
			to.Comparison, to.width = transformed(c, transform, source, tabular.Type{Kind: column.Kind, Scale: column.Scale}), int64(transform.Width)
			if prefix, _ := c.Like(); prefix != "" {
				to.Comparison = startingWith(fmt.Sprintf("%.*s", transform.Width, prefix))
			}
		case lib.BucketTransform:
			if column.Kind != tabular.KindDecimal { // for some decimals, iceberg-rust has hashed other bytes than the specification says
				to.Comparison = transformed(c, transform, source, tabular.Type{Kind: tabular.KindInt})
			}
		case lib.YearTransform, lib.MonthTransform, lib.DayTransform, lib.HourTransform:
			to.Comparison = transformed(c, transform, source, tabular.Type{Kind: tabular.KindInt})
		}
		if to.Comparison != nil {
			all = append(all, to)
		}
	}
	p.projections[key] = all
	return all
}

// startingWith returns the test that a string has a prefix.
func startingWith(prefix string) *tabular.Comparison {
	like := inputformat.Condition{Operator: expr.Like, Values: []string{expr.EscapeLike(prefix) + "%"}}
	c, _ := tabular.NewComparison(like, tabular.Type{Kind: tabular.KindString}) // which cannot fail
	return c
}

// transformed turns c into a test on the partition: if v meets c, transform(v) meets the result.
// So ts>=2026-03-01T07:00 becomes day>=20513. It returns nil if there is no such test.
func transformed(c *tabular.Comparison, transform lib.Transform, source lib.Type, result tabular.Type) *tabular.Comparison {
	condition := inputformat.Condition{Operator: "="}
	switch {
	case c.Less && c.Greater, (c.Less || c.Greater) && !transform.PreservesOrder(), !transform.CanTransform(source):
		return nil
	case c.Less:
		condition.Operator = "<="
	case c.Greater:
		condition.Operator = ">="
	}
	for _, value := range c.Values {
		literal := literalOf(value, source)
		if literal == nil {
			return nil
		}
		applied := transform.Apply(lib.Optional[lib.Literal]{Valid: true, Val: literal})
		if !applied.Valid {
			return nil
		}
		text := fmt.Sprint(applied.Val.Any()) // a number, unless it is of the column's type
		if x, isNumber := value.(*big.Rat); isNumber && transform.PreservesOrder() && x.Sign() < 0 && text[0] != '-' {
			return nil // truncating has wrapped around
		}
		if result.Kind != tabular.KindInt {
			text = table.Text(rowValue(applied.Val.Any(), source))
		}
		condition.Values = append(condition.Values, text)
	}
	onPartition, err := tabular.NewComparison(condition, result)
	if err != nil {
		return nil
	}
	onPartition.Null = onPartition.Null || c.Null // only a null becomes a null
	return onPartition
}
