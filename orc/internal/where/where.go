// Package where finds the stripes and row groups of an ORC file that may meet a predicate. It goes by
// statistics and bloom filters, so that most rows are never fetched.
package where

import (
	"cmp"
	"math"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/orc/internal/meta"
	"github.com/inputformat/inputformat/tabular"
)

// A Filter is a predicate that is made ready for one file.
type Filter struct {
	footer      *meta.Footer
	predicate   *tabular.Predicate
	nextRow     func(from int64) int64 // see [tabular.Request]
	comparisons []*comparison          // those that statistics apply to
	readied     map[*tabular.Predicate]*comparison
}

// A comparison tests a node that is in no list.
type comparison struct {
	*tabular.Comparison
	node       *meta.Node
	isTopLevel bool
	hashes     []uint64 // if only the values with these hashes in a bloom filter meet it; else nil
}

// New returns the filter of a file.
func New(footer *meta.Footer, r tabular.Request) *Filter {
	f := &Filter{footer: footer, predicate: cmp.Or(r.Predicate, &tabular.Predicate{}), nextRow: r.NextRow, readied: map[*tabular.Predicate]*comparison{}}
	f.ready(f.predicate)
	return f
}

func (f *Filter) ready(p *tabular.Predicate) {
	for _, term := range p.Terms {
		f.ready(term)
	}
	node := f.footer.Root
	for _, i := range p.Path {
		if node.Kind != meta.Struct {
			return
		}
		node = node.Children[i]
	}
	if p.Comparison != nil {
		f.readied[p] = &comparison{p.Comparison, node, len(p.Path) == 1, f.hashesOf(p.Comparison, node)}
		f.comparisons = append(f.comparisons, f.readied[p])
	}
}

// UsesStatistics reports whether statistics could rule out any rows.
func (f *Filter) UsesStatistics() bool { return len(f.comparisons) > 0 }

// mayHold reports false if none of the rows from first up to end is wanted. mayMeet does so for one comparison.
func (f *Filter) mayHold(first, end int64, mayMeet func(*comparison) bool) bool {
	var holds func(*tabular.Predicate) bool
	holds = func(p *tabular.Predicate) bool {
		switch c := f.readied[p]; {
		case c != nil:
			return mayMeet(c)
		case p.IsAny:
			return slices.ContainsFunc(p.Terms, holds)
		}
		return !slices.ContainsFunc(p.Terms, func(term *tabular.Predicate) bool { return !holds(term) })
	}
	return first < end && (f.nextRow == nil || f.nextRow(first) < end) && holds(f.predicate)
}

// Wants reports false if no row of a stripe is wanted. statistics are from [meta.StripeStatistics], or nil.
func (f *Filter) Wants(s *meta.Stripe, statistics [][]byte) bool {
	return f.mayHold(s.FirstRow, s.FirstRow+s.Rows, func(c *comparison) bool {
		if len(statistics) != len(f.footer.Stripes) {
			return true
		}
		return f.mayMeet(c, meta.ParseStatistics(meta.NodeStatistics(statistics[s.Ordinal], c.node.ID), c.node.Kind), s.Rows, false)
	})
}

// mayMeet reports false if none of so many rows with some statistics meets a comparison. isUTC says that their writer's zone is known to be UTC.
func (f *Filter) mayMeet(c *comparison, s meta.Statistics, rows int64, isUTC bool) bool {
	if s.Values > rows {
		return true
	}
	// pyarrow may count the fields of a struct as values in a row where the struct around that is null.
	bounds := tabular.Bounds{HasNoNull: s.Values == rows && !s.HasNull && c.isTopLevel, HasOnlyNulls: s.HasCount && s.Values == 0 && s.HasNull}
	switch {
	case s.Values == 0: // some writers state bounds all the same
	case c.node.Kind == meta.Decimal:
		bounds.Min, bounds.Max = f.decimalBounds(c.node, s)
	case c.node.Kind == meta.Timestamp || c.node.Kind == meta.Instant:
		bounds.Min, bounds.Max = f.timeBounds(s, isUTC || c.node.Kind == meta.Instant)
	default:
		if ends := f.exactBounds(c.node, s); ends != nil {
			values := ends.AppendValues(nil)
			bounds.Min, bounds.Max = values[0], values[1]
		}
	}
	return c.MayMeet(bounds)
}

// The versions of Java's writer that have mended a fault in statistics.
const (
	withSoundMaxima  = 1 // HIVE-8732, which also made strings compare as UTF-8
	withUTCTimes     = 6 // ORC-135
	withSoundDecimal = 7 // ORC-517, for a fault of version 6
)

// exactBounds returns the least and the greatest value as a vector, or nil if they cannot be relied on.
func (f *Filter) exactBounds(n *meta.Node, s meta.Statistics) *tabular.Vector {
	v := &tabular.Vector{Type: n.Type, Len: 2, Words: s.Words, Strings: s.Texts}
	hasLostBytes := func(text string) bool { return strings.ContainsRune(text, utf8.RuneError) }
	switch {
	case s.Words == nil && s.Texts == nil, f.footer.WriterVersion < withSoundMaxima:
		return nil
	case math.IsNaN(math.Float64frombits(s.SumBits)): // a NaN may hide the other values of its row group from the bounds
		return nil
	case slices.ContainsFunc(s.Texts, hasLostBytes): // Java replaces bytes that are not UTF-8
		return nil
	case n.Kind == meta.Date && f.footer.IsJulian && !sparktime.IsSettled(s.Words[0], sparktime.Day):
		return nil
	case n.Kind == meta.Float:
		narrow := func(word int64) int64 { return int64(math.Float32bits(float32(math.Float64frombits(uint64(word))))) }
		v.Words = []int64{narrow(s.Words[0]), narrow(s.Words[1])}
	}
	return v
}

var decimalText = regexp.MustCompile(`^-?\d{1,60}(?:\.(\d{1,60}))?$`)

func (f *Filter) decimalBounds(n *meta.Node, s meta.Statistics) (least, most any) {
	version := f.footer.WriterVersion
	if s.Texts == nil || version < withSoundMaxima || f.footer.Writer == meta.Java && version == withSoundDecimal-1 {
		return nil, nil
	}
	var bounds []any
	for _, text := range s.Texts {
		m := decimalText.FindStringSubmatch(text)
		if m == nil || len(strings.TrimRight(m[1], "0")) > n.Type.Scale { // the values would be rounded, perhaps past such a bound
			return nil, nil
		}
		number, _ := new(big.Rat).SetString(text)
		bounds = append(bounds, number)
	}
	return bounds[0], bounds[1]
}

// timeBounds widens the bounds. They are in milliseconds, and writers round them in different ways before 1970.
// Some writers other than Java's state the instants, where the values are what a clock showed in the writer's zone.
func (f *Filter) timeBounds(s meta.Statistics, isUTC bool) (least, most any) {
	if s.Words == nil || f.footer.WriterVersion < withUTCTimes || !sparktime.IsSettled(s.Words[0], time.Millisecond) {
		return nil, nil
	}
	margin := 2 * time.Second
	if !isUTC && f.footer.Writer != meta.Java {
		margin = sparktime.Day
	}
	return time.UnixMilli(s.Words[0]).Add(-margin), time.UnixMilli(s.Words[1]).Add(margin)
}
