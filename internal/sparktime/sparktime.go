// Package sparktime converts the dates and timestamps of Spark's legacy calendar, which counts
// days as the Julian calendar does before October 1582. Spark wrote them so before version 3, and
// still can. It says so under the same keys in a Parquet footer and in an Avro header.
package sparktime

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/inputformat/inputformat"
)

const (
	versionKey     = "org.apache.spark.version"
	zoneKey        = "org.apache.spark.timeZone"
	legacyDatesKey = "org.apache.spark.legacyDateTime"
	legacyInt96Key = "org.apache.spark.legacyINT96"
)

// SchemaKey is where Spark keeps its own schema of a Parquet file.
const SchemaKey = "org.apache.spark.sql.parquet.row.metadata"

// IsKey reports whether a key of a file's metadata matters to [CalendarOf].
func IsKey(key string) bool {
	return slices.Contains([]string{versionKey, SchemaKey, zoneKey, legacyDatesKey, legacyInt96Key}, key)
}

// A Calendar says which of a file's values are in the legacy calendar. In the zero value, none are.
type Calendar struct {
	IsLegacy      bool // for dates, and timestamps in UTC
	IsLegacyInt96 bool // for Parquet's timestamps of that type

	zone    string        // the writer's time zone, or "" if the file does not name it
	offset  time.Duration // of the zone, if isFixed
	isFixed bool
}

// CalendarOf returns the calendar that a file's metadata names. Spark states its version only since 2.4.6.
// Its older files are known by its schema, but other writers copy that, so it counts only if isByParquetMR.
func CalendarOf(metadata map[string]string, isByParquetMR bool) Calendar {
	has := func(key string) bool {
		_, found := metadata[key]
		return found
	}
	isVersion := func(prefixes ...string) bool {
		version := metadata[versionKey]
		if version == "" {
			return has(SchemaKey) && isByParquetMR
		}
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(version, prefix) })
	}
	c := Calendar{
		IsLegacy:      has(legacyDatesKey) || isVersion("1.", "2."),
		IsLegacyInt96: has(legacyInt96Key) || isVersion("1.", "2.", "3.0."),
		zone:          fmt.Sprintf("%.64s", metadata[zoneKey]),
	}
	c.offset, c.isFixed = FixedOffset(c.zone)
	return c
}

// Day is the unit of a date.
const Day = 24 * time.Hour

// IsSettled reports whether a count of units since 1970 is the same in both calendars. Before 1900, a legacy timestamp
// is also off by what Java's two libraries of time zones disagree on.
func IsSettled(count int64, unit time.Duration) bool {
	const before1900 = 25_567 * Day
	return count >= -int64(before1900/unit)
}

// Rebase gives each legacy value of a column the day that its writer meant. The values are dates if
// their unit is [Day], and otherwise timestamps. It fails if a timestamp depends on the history of the writer's time zone.
func (c Calendar) Rebase(counts []int64, unit time.Duration, column string) error {
	perDay := int64(Day / unit)
	for i, count := range counts {
		switch {
		case IsSettled(count, unit):
		case unit == Day:
			counts[i] = RebaseDay(count)
		case c.isFixed:
			day := floorDiv(count+int64(c.offset/unit), perDay) // in the writer's zone
			counts[i] += (RebaseDay(day) - day) * perDay
		default:
			return c.errZone(column)
		}
	}
	return nil
}

func (c Calendar) errZone(column string) error {
	zone := "a time zone that the file does not name"
	if c.zone != "" {
		zone = fmt.Sprintf("the time zone %q", c.zone)
	}
	err := fmt.Errorf("%w: %q has a timestamp before 1900 in Spark's legacy calendar and %s, which only Spark can convert; have it write the file in the mode CORRECTED",
		inputformat.ErrUnsupported, column, zone)
	return inputformat.Advise(err, inputformat.Remedy{When: "to read the other columns", Field: "Columns"})
}

var fixedZone = regexp.MustCompile(`^(?:Z|(?:Etc/)?(?:UTC|UT|UCT|GMT0?|Zulu|Universal|Greenwich)|(?:UTC|UT|GMT)?([-+]\d\d):(\d\d))$`)

// FixedOffset returns the offset of a zone that Java names by that offset, such as GMT-03:30. It reports false for a zone that has a history.
func FixedOffset(zone string) (time.Duration, bool) {
	m := fixedZone.FindStringSubmatch(zone)
	if m == nil || m[1] == "" {
		return 0, m != nil
	}
	offset, err := time.ParseDuration(m[1] + "h" + m[2] + "m")
	return offset, err == nil
}

// RebaseDay returns the day that the writer meant by a legacy day, both since 1970. A 29th of
// February that only the Julian calendar has becomes the 1st of March, as in Spark.
func RebaseDay(day int64) int64 {
	const gregorianDay = -141_427 // 1582-10-15
	if day >= gregorianDay {
		return day
	}
	const daysBefore1970, daysIn4Years = 719_470, 1461 // from the 1st of March of the year 0
	year := floorDiv(4*(day+daysBefore1970)+3, daysIn4Years)
	inYear := day + daysBefore1970 - floorDiv(daysIn4Years*year, 4)
	month := (5*inYear + 2) / 153 // from March
	inMonth := inYear - (153*month+2)/5
	return time.Date(int(year), time.March+time.Month(month), 1+int(inMonth), 0, 0, 0, 0, time.UTC).Unix() / int64(Day/time.Second)
}

func floorDiv(a, b int64) int64 { return (a - (a%b+b)%b) / b }
