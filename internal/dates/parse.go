package dates

import (
	"strings"
	"time"
)

// A Precision is the last part of a date that a text spells out.
type Precision int

// Minute also stands for seconds and their fractions.
const (
	Year Precision = iota + 1
	Month
	Day
	Hour
	Minute
)

// A Moment is a date or a timestamp that was read from text.
type Moment struct {
	// Time is where the moment starts. It is in UTC unless the text has an offset.
	Time      time.Time
	Precision Precision
	HasZone   bool
	// IsCompact says that the day has no separators, as in 20260301, so the text may as well be a number.
	IsCompact bool
}

// End returns the start of the next year, month, day or hour. For a finer moment, it returns the moment itself.
func (m Moment) End() time.Time {
	switch m.Precision {
	case Year:
		return m.Time.AddDate(1, 0, 0)
	case Month:
		return m.Time.AddDate(0, 1, 0)
	case Day:
		return m.Time.AddDate(0, 0, 1)
	case Hour:
		return m.Time.Add(time.Hour)
	}
	return m.Time
}

// A compact date must lie within these years, or too many other numbers would pass for dates.
const firstYear, lastYear = 1900, 2199

// Parse reads a date or a timestamp that has the year first. It is the grammar of every date in
// a condition, a cell or a partition:
//
//	2026-03   2026/3/1   20260301   2026-03-01-07   20260301T123000Z
//	2026-03-01 12:30:00.25+01   2026-03-01T12:30:00,25+01:00   2026-03-01 12:30:00.250 UTC
func Parse(text string) (m Moment, ok bool) {
	s := scanner{rest: text}
	year, month, day := s.day(&m)
	var clock time.Duration
	if m.Precision == Day && s.rest != "" {
		clock = s.clockOfDay(&m)
	}
	offset := 0
	if m.Precision >= Hour && s.rest != "" {
		offset, m.HasZone = s.zone(), true
	}
	if s.failed || s.rest != "" || month < 1 || month > 12 || day < 1 || day > daysIn(year, month) || clock > 24*time.Hour {
		return Moment{}, false
	}
	zone := time.UTC
	if offset != 0 {
		zone = time.FixedZone("", offset)
	}
	m.Time = time.Date(year, time.Month(month), day, 0, 0, int(clock/time.Second), int(clock%time.Second), zone)
	return m, true
}

// ParseKnown is [Parse] for a text that is known to be a time, since its column or its field is one. It allows
// spaces around the text, and any year in a day such as 99991231. It refuses 2026 and 202603.
func ParseKnown(text string) (_ Moment, ok bool) {
	text = strings.TrimSpace(text)
	if len(text) == len("20260301") && (&scanner{rest: text}).digits() == len(text) {
		text = text[:4] + "-" + text[4:6] + "-" + text[6:]
	}
	m, ok := Parse(text)
	return m, ok && (!m.IsCompact || m.Precision >= Day)
}

func daysIn(year, month int) int {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return daysInMonths[month-1]
}

var daysInMonths = [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// A scanner takes parts off the start of a text. Once a part is malformed, failed stays set.
type scanner struct {
	rest   string
	failed bool
}

// digits returns how many digits come next.
func (s *scanner) digits() (n int) {
	for n < len(s.rest) && s.rest[n]-'0' < 10 {
		n++
	}
	return n
}

// number takes from least to most digits.
func (s *scanner) number(least, most int) (value int) {
	n := 0
	for ; n < most && n < len(s.rest) && s.rest[n]-'0' < 10; n++ {
		value = 10*value + int(s.rest[n]-'0')
	}
	s.rest, s.failed = s.rest[n:], s.failed || n < least
	return value
}

// skip takes the next byte if it is one of the choices, and returns it. Otherwise it returns 0.
func (s *scanner) skip(choices string) byte {
	for i := 0; i < len(choices) && s.rest != ""; i++ {
		if s.rest[0] == choices[i] {
			s.rest = s.rest[1:]
			return choices[i]
		}
	}
	return 0
}

func (s *scanner) skipWord(word string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, word)
	return found
}

// day takes the year, the month and the day, as far as the text has them.
func (s *scanner) day(m *Moment) (year, month, day int) {
	const separators, widestYear = "-/_.", 7
	sign, width := s.skip("+-"), s.digits()
	if sign == 0 && (width > widestYear || width == len(s.rest)) {
		return s.compactDay(m)
	}
	year = s.number(4, widestYear)
	if sign == '-' {
		year = -year
	}
	separator := s.skip(separators)
	month, day, m.Precision = s.number(1, 2), 1, Month
	if s.skip(separators) != 0 {
		day, m.Precision = s.number(1, 2), Day
	}
	// Without a day, 2026.03 is a number, and 12345-06 is likelier to be a code.
	mayLackDay := separator != '.' && sign == 0 && width == 4
	s.failed = s.failed || m.Precision == Month && !mayLackDay
	return year, month, day
}

func (s *scanner) compactDay(m *Moment) (year, month, day int) {
	year, month, day = s.number(4, 4), 1, 1
	m.Precision, m.IsCompact = Year, true
	if s.rest != "" {
		month, m.Precision = s.number(2, 2), Month
	}
	if s.rest != "" {
		day, m.Precision = s.number(2, 2), Day
	}
	s.failed = s.failed || year < firstYear || year > lastYear
	return year, month, day
}

// clockOfDay takes the time that follows a day.
func (s *scanner) clockOfDay(m *Moment) time.Duration {
	leastDigits := 2
	if s.skip("T -/_t") != 0 {
		leastDigits = 1
	}
	hours := time.Duration(s.number(leastDigits, 2)) * time.Hour
	separator := s.skip(":-/_")
	if separator == 0 && s.digits() == 0 {
		m.Precision = Hour
		return hours
	}
	m.Precision = Minute
	return hours + s.minutes(separator)
}

// minutes takes the minutes and any seconds. The seconds come after the same separator as
// the minutes did, so that 12:30-05 is a time with an offset.
func (s *scanner) minutes(separator byte) time.Duration {
	minutes, seconds, nanoseconds := s.number(2, 2), 0, 0
	hasSeconds := s.rest != "" && s.rest[0] == separator
	if hasSeconds {
		s.rest = s.rest[1:]
	}
	if hasSeconds || separator == 0 && s.digits() > 0 {
		seconds = s.number(2, 2)
		if s.skip(".,") != 0 || separator == 0 && s.digits() > 0 {
			nanoseconds = s.fraction()
		}
	}
	s.failed = s.failed || minutes > 59 || seconds > 59
	return time.Duration(minutes)*time.Minute + time.Duration(seconds)*time.Second + time.Duration(nanoseconds)
}

// fraction takes the digits after a point, and returns nanoseconds.
func (s *scanner) fraction() int {
	const places = 9
	width := s.digits()
	nanoseconds := s.number(1, places)
	for range places - width {
		nanoseconds *= 10
	}
	s.rest = s.rest[s.digits():]
	return nanoseconds
}

// zone takes a time zone, and returns its seconds east of UTC. A name such as CET or
// Europe/Paris counts only as a remark after an offset, as Go and Java write it.
func (s *scanner) zone() (offset int) {
	s.skip(" ")
	isUTC := s.skip("Zz") != 0 || s.skipWord("UTC") || s.skipWord("GMT")
	sign := s.skip("+-")
	s.failed = s.failed || sign == 0 && !isUTC
	if sign != 0 {
		offset = s.offset()
	}
	if sign == '-' {
		offset = -offset
	}
	isBracketed := strings.HasPrefix(s.rest, "[") && strings.HasSuffix(s.rest, "]")
	isAbbreviation := len(s.rest) > len(" AM") && s.rest[0] == ' ' && strings.Trim(s.rest[1:], "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
	if isBracketed || isAbbreviation && sign != 0 {
		s.rest = ""
	}
	return offset
}

func (s *scanner) offset() (seconds int) {
	offset := time.Duration(s.number(2, 2)) * time.Hour
	separator := s.skip(":")
	if separator != 0 || s.digits() > 0 {
		offset += s.minutes(separator)
	}
	s.failed = s.failed || offset > 24*time.Hour
	return int(offset / time.Second)
}
