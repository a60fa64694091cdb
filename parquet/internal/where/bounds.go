package where

import (
	"encoding/binary"

	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/parquet/internal/column"
	"github.com/inputformat/inputformat/parquet/internal/fill"
	"github.com/inputformat/inputformat/parquet/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// mayMeet reports false if no row with some statistics meets a comparison of a leaf.
func (f *Filter) mayMeet(c *comparison, s meta.Statistics) bool {
	bounds := tabular.Bounds{HasNoNull: s.HasNoNull, HasOnlyNulls: s.HasOnlyNulls}
	if s.HasBounds && !s.HasOnlyNulls {
		bounds.Min, bounds.Max = boundsOf(c.leaf, s, f.footer.Calendar)
	}
	return c.MayMeet(bounds)
}

// boundsOf returns the least and the greatest value as a row would hold them, or nil if they cannot be relied on.
func boundsOf(l *meta.Leaf, s meta.Statistics, calendar sparktime.Calendar) (least, most any) {
	var v column.Vector
	for _, bound := range [][]byte{s.Min, s.Max} {
		switch {
		case l.Kind == meta.UUID && len(bound) != l.Width:
			return nil, nil
		case l.HasBytes():
			v.Strings = append(v.Strings, string(bound))
		case len(bound) == 8:
			v.Words = append(v.Words, int64(binary.LittleEndian.Uint64(bound)))
		case len(bound) == 4:
			v.Words = append(v.Words, int64(int32(binary.LittleEndian.Uint32(bound))))
		default:
			v.Words = append(v.Words, int64(bound[0]))
		}
	}
	if clock := column.NewClock(l, calendar); clock.IsLegacy { // the change of calendar can change the order of old times
		times, err := clock.Times(&v)
		if err != nil || !sparktime.IsSettled(times[0]) {
			return nil, nil
		}
	}
	values, err := fill.ValuesOf(l, &v, calendar)
	if err != nil {
		return nil, nil
	}
	return values[0], values[1]
}
