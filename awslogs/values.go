package awslogs

import (
	"math"
	"net/netip"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/inputformat/inputformat/internal/structs"
)

// ownSetter returns the conversions that only logs have, or nil. The unit is that in the field's tag.
func ownSetter(t reflect.Type, unit string) structs.Setter {
	switch {
	case t == reflect.TypeFor[netip.AddrPort]():
		return parsedBy(func(_ netip.AddrPort, cell string) (netip.AddrPort, error) { return parseAddrPort(cell) })
	case t == reflect.TypeFor[time.Duration]():
		return parsedBy(func(_ time.Duration, cell string) (time.Duration, error) { return parseDuration(cell, unit) })
	case t == reflect.TypeFor[time.Time]() && unit != "":
		return parsedBy(func(before time.Time, cell string) (time.Time, error) { return parseTime(before, cell, unit) })
	}
	return nil
}

// parsedBy gives parse what the field has so far, and the cell.
func parsedBy[V any](parse func(before V, cell string) (V, error)) structs.Setter {
	return func(_ *structs.Arena, cell []byte, p unsafe.Pointer) (err error) {
		*(*V)(p), err = parse(*(*V)(p), string(cell))
		return err
	}
}

// parseAddrPort takes IPv6 without its brackets too.
func parseAddrPort(cell string) (netip.AddrPort, error) {
	if colon := strings.LastIndexByte(cell, ':'); strings.IndexByte(cell, ':') < colon && cell[0] != '[' {
		cell = "[" + cell[:colon] + "]" + cell[colon:]
	}
	return netip.ParseAddrPort(cell)
}

func parseDuration(cell, unit string) (time.Duration, error) {
	nanoseconds, err := strconv.ParseFloat(cell, 64)
	nanoseconds *= float64(time.Millisecond)
	if unit == "s" {
		nanoseconds *= 1000
	}
	if err == nil && !(math.Abs(nanoseconds) < math.MaxInt64) { // NaN too
		err = strconv.ErrRange
	}
	return time.Duration(math.Round(nanoseconds)), err
}

// parseTime adds to t what a cell says, since CloudFront spreads its time over several.
func parseTime(t time.Time, cell, unit string) (time.Time, error) {
	const day = 24 * time.Hour
	switch unit {
	case "date":
		date, err := time.Parse(time.DateOnly, cell)
		return date.Add(t.Sub(t.Truncate(day))), err
	case "clock":
		clock, err := time.Parse(time.TimeOnly, cell)
		return t.Truncate(day).Add(clock.Sub(clock.Truncate(day)) + time.Duration(t.Nanosecond())), err
	case "s":
		since, err := parseDuration(cell, unit)
		since = since.Round(time.Millisecond) // a float has no finer digits here
		return time.Unix(int64(since/time.Second), max(int64(since%time.Second), int64(t.Nanosecond()))).UTC(), err
	case "ms":
		milliseconds, err := strconv.ParseInt(cell, 10, 64)
		return time.UnixMilli(milliseconds).UTC(), err
	}
	t, err := time.Parse("02/Jan/2006:15:04:05 -0700", cell) // the unit "apache"
	return t.UTC(), err
}
