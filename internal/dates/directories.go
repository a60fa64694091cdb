// Package dates reads dates, times and durations from text, by one grammar for the whole library. It also finds the
// date that some directories of a key spell:
//
//	trail/us-east-1/2026/03/01/a.gz    stream2026/3/1/07/a    year=2026/month=03/day=01/a
package dates

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
)

// How many parts a date has.
const (
	year = iota + 1
	month
	day
	hour
)

// A date is a year, month, day or hour.
type date struct {
	parts [hour]int
	n     int
	// isPlain says that its first parts are written so that they can hardly be other numbers.
	isPlain bool
	// isCut says that its year is the end of a longer number, which may as well be an id.
	isCut bool
}

func (d date) start() time.Time {
	return time.Date(d.parts[0], time.Month(max(d.parts[1], 1)), max(d.parts[2], 1), d.parts[3], 0, 0, 0, time.UTC)
}

func (d date) end() time.Time {
	d.parts[d.n-1]++
	return d.start()
}

// add reports whether a number can be the next part.
func (d *date) add(number int) bool {
	least, most := [hour]int{firstYear, 1, 1, 0}, [hour]int{lastYear, 12, 31, 23}
	if d.n == hour || number < least[d.n] || number > most[d.n] {
		return false
	}
	longer := *d
	longer.parts[d.n], longer.n = number, d.n+1
	if longer.n == day && longer.start().Day() != number { // such as 30 February
		return false
	}
	*d = longer
	return true
}

var partitionKeys = [hour][]string{{"year=", "yyyy=", "y="}, {"month=", "mm=", "m="}, {"day=", "dd=", "d="}, {"hour=", "hh=", "h="}}

// enter reports whether a directory's name is the next part.
func (d *date) enter(name string) bool {
	if d.n == hour {
		return false
	}
	width := 2
	if d.n == 0 {
		d.isPlain, width = true, 4
	}
	firstDigit := len(strings.TrimRight(name, "0123456789"))
	at := max(firstDigit, len(name)-width)
	label, digits := name[:at], name[at:]
	isKey := slices.Contains(partitionKeys[d.n], strings.ToLower(label))
	// Firehose glues the year to a prefix that lacks its slash, and pads the other parts.
	isGlued, isShort := label != "" && !isKey, len(digits) < width
	if isGlued && d.n > 0 || isShort && d.isCut {
		return false
	}
	number, err := strconv.Atoi(digits)
	if err != nil || !d.add(number) {
		return false
	}
	d.isCut = d.isCut || firstDigit < at
	d.isPlain = d.isPlain && (isKey || label == "" && !isShort)
	return true
}

// dateAt returns as much of a date as a key's first directories spell, and what follows it.
func dateAt(key string) (d date, rest string) {
	for {
		name, below, isDir := strings.Cut(key, "/")
		if !isDir || !d.enter(name) {
			return d, key
		}
		key = below
	}
}

// datesIn yields dateAt for each directory of a key in turn, and at last for its name.
func datesIn(key string) iter.Seq2[date, string] {
	return func(yield func(date, string) bool) {
		for isDir := true; isDir && yield(dateAt(key)); {
			_, key, isDir = strings.Cut(key, "/")
		}
	}
}

// find returns the first whole date in the directories of a key, or else the part of one that
// they end in. A date that is cut, or that ends within the first base bytes, is returned as
// outer, since the one that is meant may lie below it.
func find(key string, base int) (found, outer date) {
	for d, rest := range datesIn(key) {
		switch {
		case d.n >= day && (d.isCut || len(key)-len(rest) <= base):
			outer = d
		case d.n >= day, !strings.Contains(rest, "/"):
			return d, outer
		}
	}
	return date{}, outer
}
