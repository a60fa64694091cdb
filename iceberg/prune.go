package iceberg

import (
	"fmt"
	"math/big"

	lib "github.com/apache/iceberg-go"

	"github.com/inputformat/inputformat"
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
	index, id int
	t         lib.Type
}

func (s *snapshot) newPruner(filter *table.Filter) *pruner {
	return &pruner{s, filter, map[projectionKey][]projection{}}
}

func (p *pruner) admitsManifest(m lib.ManifestFile) bool {
	summaries := m.Partitions()
	return p.MayWant(func(c *tabular.Comparison, path []*table.Field) bool {
		for _, to := range p.project(m.PartitionSpecID(), c, path[len(path)-1]) {
			if to.index >= len(summaries) {
				continue
			}
			summary := summaries[to.index]
			bounds := tabular.Bounds{HasNoNull: !summary.ContainsNull}
			if summary.LowerBound != nil && summary.UpperBound != nil {
				bounds.Min, bounds.Max = boundOf(*summary.LowerBound, to.t), boundOf(*summary.UpperBound, to.t)
			}
			if !to.MayMeet(bounds) {
				return false
			}
		}
		return true
	})
}

func (p *pruner) admitsFile(f lib.DataFile) bool {
	return p.MayWant(func(c *tabular.Comparison, path []*table.Field) bool {
		column := path[len(path)-1]
		for _, to := range p.project(f.SpecID(), c, column) {
			given, found := f.Partition()[to.id]
			if day, isDay := given.(lib.Date); isDay && kindOf(to.t) == tabular.KindInt {
				given = int64(day)
			}
			if value := rowValue(given, to.t); found && (value != nil || given == nil) && !to.Meets(value) {
				return false
			}
		}
		t := p.types[column.ID].Type
		bounds := tabular.Bounds{Min: boundOf(f.LowerBoundValues()[column.ID], t), Max: boundOf(f.UpperBoundValues()[column.ID], t)}
		// Some writers do not count the nulls of the struct around a field.
		if nulls, isKnown := f.NullValueCounts()[column.ID]; isKnown {
			bounds.HasNoNull, bounds.HasOnlyNulls = nulls == 0 && len(path) == 1, nulls == f.Count()
		}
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
		to := projection{c, i, field.FieldID, p.types[column.ID].Type}
		switch field.Transform.(type) {
		case lib.IdentityTransform:
		case lib.TruncateTransform:
			to.Comparison = transformed(c, field.Transform, to.t, tabular.Type{Kind: column.Kind, Scale: column.Scale})
		case lib.BucketTransform, lib.YearTransform, lib.MonthTransform, lib.DayTransform, lib.HourTransform:
			to.Comparison, to.t = transformed(c, field.Transform, to.t, tabular.Type{Kind: tabular.KindInt}), lib.PrimitiveTypes.Int64
		default:
			continue
		}
		if to.Comparison != nil {
			all = append(all, to)
		}
	}
	p.projections[key] = all
	return all
}

// transformed returns a comparison that the transform of each value meets which meets c, or nil.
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
	predicate, err := tabular.NewPredicate(condition, func(string) (tabular.Type, error) { return result, nil })
	if err != nil {
		return nil
	}
	predicate.Comparison.Null = predicate.Comparison.Null || c.Null // only a null becomes one
	return predicate.Comparison
}
