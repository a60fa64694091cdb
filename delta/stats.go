package delta

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inputformat/inputformat/internal/table"
	"github.com/inputformat/inputformat/tabular"
)

// statistics are those of one file. They only save work, so what cannot be read is not known.
type statistics struct {
	NumRecords                      *int64
	MinValues, MaxValues, NullCount map[string]json.RawMessage
}

// admits reports whether a file with some partition values and statistics may have a wanted row.
func (s *snapshot) admits(filter *table.Filter, values map[*table.Field]any, text string) bool {
	var stats *statistics
	return filter.MayWant(func(c *tabular.Comparison, path []*table.Field) bool {
		if slices.Contains(s.partitions, path[0]) {
			return c.Meets(values[path[0]])
		}
		if stats == nil {
			stats = new(statistics)
			_ = json.Unmarshal([]byte(text), stats)
		}
		return c.MayMeet(stats.bounds(path[len(path)-1], s.physicalPath(path)))
	})
}

func (s *statistics) bounds(f *table.Field, path []string) (b tabular.Bounds) {
	if nulls, err := strconv.ParseInt(textAt(s.NullCount, path), 10, 64); err == nil {
		b.HasNoNull, b.HasOnlyNulls = nulls == 0, s.NumRecords != nil && nulls == *s.NumRecords
	}
	b.Min, b.Max = bound(f, textAt(s.MinValues, path), -1), bound(f, textAt(s.MaxValues, path), +1)
	return b
}

// textAt returns a string without its quotes, or a number. It is empty if there is none.
func textAt(values map[string]json.RawMessage, path []string) (text string) {
	raw := values[path[0]]
	switch {
	case len(path) > 1:
		var within map[string]json.RawMessage
		_ = json.Unmarshal(raw, &within)
		return textAt(within, path[1:])
	case json.Unmarshal(raw, &text) != nil:
		return string(raw)
	}
	return text
}

// bound parses a minimum (side -1) or a maximum (side +1) from a file's statistics, and widens it so that it holds
// however the writer has rounded or truncated it. It returns nil if the text gives no sure bound.
func bound(f *table.Field, text string, side float64) any {
	switch {
	case text == "", f.Kind == tabular.KindBytes:
		return nil
	case f.Kind == tabular.KindString:
		// Spark ends a maximum that it has cut with a character that it takes for the last.
		return strings.TrimRight(text, "\x7f\ufffd\U0010ffff")
	case f.Kind == tabular.KindDecimal, f.Kind.IsFloat():
		return loosened(f.Kind, text, side)
	}
	value, _ := f.Type().Parse(spelled(f.Kind, text))
	lost := time.Millisecond // Spark cuts times to milliseconds, and other writers may round them
	if moment, isMoment := value.(time.Time); isMoment && moment.Year() <= 1972 {
		lost += time.Minute // until then a zone's offset could have seconds, which Spark leaves out
	}
	return table.Shifted(value, time.Duration(side)*lost)
}

// loosened allows for delta-rs, which writes decimals by way of a float or a clamped int64, and for
// a column that held narrower floats when the file was written.
func loosened(kind tabular.Kind, text string, side float64) any {
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil, math.IsNaN(x), math.IsInf(x, 0), kind == tabular.KindDecimal && math.Abs(x) == 1<<63:
		return nil
	case kind == tabular.KindDecimal:
		return tabular.Decimal(strconv.FormatFloat(x+side*math.Abs(x)*1e-12, 'f', -1, 64))
	}
	return x + side*max(math.Abs(x)*1e-6, math.SmallestNonzeroFloat32)
}
