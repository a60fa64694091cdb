package dates

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// ParseClock reads hours, minutes and any seconds, such as 12:30 or 12:30:00.5. Writers let through
// times outside the day, such as 24:00:00 and -01:30:00, so the caller checks the range.
func ParseClock(text string) (_ time.Duration, ok bool) {
	s := scanner{rest: text}
	sign := s.skip("-")
	clock := time.Duration(s.number(1, 6)) * time.Hour
	separator := s.skip(":")
	clock += s.minutes(separator)
	if sign != 0 {
		clock = -clock
	}
	return clock, separator != 0 && !s.failed && s.rest == ""
}

var (
	daysAndClock = regexp.MustCompile(`^(-?\d{1,5}) days?,?(?: \+?(.+))?$`)
	isoDuration  = regexp.MustCompile(`^(-?)P(?:0Y)?(?:0M)?(?:(\d{1,5})D)?(?:T((?:[\d.]+[HMS])+))?$`)
)

// ParseDuration reads a length of time that names its units. A month or a year has no fixed length, and is refused.
//
//	26h30m   26:30:00   1 day 02:30:00   P1DT2H30M
func ParseDuration(text string) (_ time.Duration, ok bool) {
	if duration, ok := ParseClock(text); ok {
		return duration, true
	}
	if duration, err := time.ParseDuration(text); err == nil {
		return duration, true
	}
	if match := daysAndClock.FindStringSubmatch(text); match != nil {
		clock, ok := ParseClock(match[2])
		return addDays(match[1], clock, ok || match[2] == "")
	}
	match := isoDuration.FindStringSubmatch(text)
	if match == nil || match[2]+match[3] == "" {
		return 0, false
	}
	clock, err := time.ParseDuration(match[1] + "0s" + strings.ToLower(match[3]))
	return addDays(match[1]+"0"+match[2], clock, err == nil)
}

// addDays reports false if the sum overflows, or if the clock was not valid.
func addDays(digits string, clock time.Duration, isValid bool) (_ time.Duration, ok bool) {
	count, _ := strconv.Atoi(digits) // five digits fit, also as nanoseconds
	days := time.Duration(count) * 24 * time.Hour
	sum := days + clock
	return sum, isValid && (sum > days) == (clock > 0)
}
