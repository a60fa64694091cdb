package awslogs

import (
	"math"
	"net/netip"
	"strconv"
	"strings"
	"time"
)

// assign reports whether a cell fits the field that to points at.
func assign(to any, cell, unit string) bool {
	var err error
	switch to := to.(type) {
	case *string:
		*to = cell
	case *int:
		*to, err = strconv.Atoi(cell)
	case *int64:
		*to, err = strconv.ParseInt(cell, 10, 64)
	case *netip.Addr:
		*to, err = netip.ParseAddr(cell)
	case *netip.AddrPort:
		*to, err = parseAddrPort(cell)
	case *time.Duration:
		*to, err = parseDuration(cell, unit)
	case *time.Time:
		*to, err = parseTime(*to, cell, unit)
	case **int:
		return assignNew(to, cell, unit)
	case **int64:
		return assignNew(to, cell, unit)
	case **time.Duration:
		return cell == "-1" || assignNew(to, cell, unit) // which is a load balancer's dash
	default:
		return false
	}
	return err == nil
}

func assignNew[V any](to **V, cell, unit string) bool {
	*to = new(V)
	return assign(*to, cell, unit)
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
	case "apache":
		t, err := time.Parse("02/Jan/2006:15:04:05 -0700", cell)
		return t.UTC(), err
	case "zoneless":
		cell = strings.TrimSuffix(cell, "Z") + "Z"
	}
	return time.Parse(time.RFC3339, cell)
}
