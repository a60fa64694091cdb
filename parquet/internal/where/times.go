package where

import (
	"cmp"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/inputformat/inputformat/parquet/internal/meta"
)

const clockSyntax = `(\d\d):(\d\d)(?::(\d\d(?:\.\d{1,9})?))?`

var (
	timeOfDaySyntax = regexp.MustCompile(`^(-?)` + clockSyntax + `$`)
	dateSyntax      = regexp.MustCompile(`^(-?\d{4,7})[-/](\d\d?)(?:[-/](\d\d?)(?:[T ]` + clockSyntax + ` ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?)?)?$`)
	bareDateSyntax  = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)$`)

	errDate = errors.New("is not a date or time such as 2026-03-01, 2026-03-01T12:30:00 or 2026-03-01T12:30:00+01:00")
)

// clock returns the time that three groups of clockSyntax spell.
func clock(groups []string) (_ time.Duration, isValid bool) {
	hours, minutes, seconds := cmp.Or(groups[0], "00"), cmp.Or(groups[1], "00"), cmp.Or(groups[2], "00")
	d, err := time.ParseDuration(hours + "h" + minutes + "m" + seconds + "s")
	return d, err == nil && minutes < "60" && seconds < "60" && d <= 24*time.Hour
}

func parseTimeOfDay(text string) (time.Duration, error) {
	if m := timeOfDaySyntax.FindStringSubmatch(text); m != nil {
		if d, isValid := clock(m[2:]); isValid && m[1] == "-" {
			return -d, nil
		} else if isValid {
			return d, nil
		}
	}
	return 0, errors.New("is not a time of day such as 12:30:00")
}

// parseTime takes a day for its midnight, as SQL does, and a time with no zone for one in UTC.
func (t *numbers) parseTime(text string) (literal, error) {
	m := dateSyntax.FindStringSubmatch(bareDateSyntax.ReplaceAllString(text, "$1-$2-$3"))
	if m == nil {
		return literal{}, errDate
	}
	year, _ := strconv.Atoi(m[1])
	month, _ := strconv.Atoi(m[2])
	day, _ := strconv.Atoi(cmp.Or(m[3], "1"))
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	sinceMidnight, isValid := clock(m[4:])
	zone, l := m[7], t.leaf
	// Only from its start on, or before it, does a month mean the same as its first day.
	isFromStart := t.less != t.greater && t.equal == t.greater
	switch {
	case !isValid || int(date.Month()) != month || date.Day() != day:
		return literal{}, errDate
	case m[3] == "" && !isFromStart:
		return literal{}, errors.New("is a whole month; compare with >= and <, or name a day")
	case zone != "" && (l.Kind == meta.Date || l.Kind == meta.LocalTimestamp):
		return literal{}, errors.New("has a time zone, and the column has none")
	}
	moment := date.Add(sinceMidnight - offsetOf(zone))
	value := literal{floor: ofTime(moment), isExact: true}
	switch {
	case t.clock.IsLegacy, l.Kind == meta.Int96:
	case l.Kind == meta.Date:
		value.stored = [][]byte{littleEndian(l, uint64(moment.Unix()/(24*60*60)))}
	default:
		units := moment.Unix()*int64(time.Second/l.Unit) + int64(moment.Nanosecond())/int64(l.Unit)
		value.stored = [][]byte{littleEndian(l, uint64(units))}
	}
	return value, nil
}

func offsetOf(zone string) time.Duration {
	digits := strings.ReplaceAll(zone, ":", "") + "00000"
	offset, _ := time.ParseDuration(digits[:3] + "h" + digits[3:5] + "m") // 0 for UTC by any name
	return offset
}
