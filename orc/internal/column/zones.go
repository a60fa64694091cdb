package column

import (
	"cmp"
	"fmt"
	"math"
	"time"
	_ "time/tzdata" // for machines that have no zone files, as on Lambda

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sparktime"
	"github.com/inputformat/inputformat/orc/internal/meta"
)

const secondsPerDay = 24 * 60 * 60

// A clock tells what a writer's clock showed at some instant. A TIMESTAMP means that reading, but is stored as the instant.
type clock struct {
	zone     *time.Location
	epoch    int64 // the instant at which 2015 began there, in seconds since 1970
	isJava   bool
	isJulian bool

	// The zone has this offset at the instants from start up to end.
	start, end, offset int64
}

func newClock(n *meta.Node, footer *meta.Footer, zoneName string) (*clock, error) {
	c := &clock{zone: time.UTC, isJava: footer.Writer == meta.Java, isJulian: footer.IsJulian}
	if n.Kind == meta.Timestamp && !meta.IsUTC(zoneName) {
		c.zone = loadZone(zoneName)
	}
	if c.zone == nil {
		err := fmt.Errorf("%w: the times in %q were written in the time zone %q, which is not known", inputformat.ErrUnsupported, n.Name, zoneName)
		return nil, inputformat.Advise(err, inputformat.Remedy{When: "to read the other columns", Field: "Columns"})
	}
	c.epoch = time.Date(2015, 1, 1, 0, 0, 0, 0, c.zone).Unix()
	return c, nil
}

// toWallClock changes instants into the clock's readings, both in seconds since 1970. No instant is farther from 1970 than stated.
func (c *clock) toWallClock(seconds []int64, farthest uint64) {
	for i := 0; i < len(seconds) && c.zone != time.UTC; i++ {
		if seconds[i] < c.start || seconds[i] >= c.end {
			c.lookUp(seconds[i])
		}
		seconds[i] += c.offset
	}
	const yearsSince1600 = 370 * 365 * secondsPerDay
	for i := 0; i < len(seconds) && c.isJulian && farthest > yearsSince1600; i++ {
		day := time.Unix(seconds[i], 0).Truncate(24*time.Hour).Unix() / secondsPerDay
		seconds[i] += (sparktime.RebaseDay(day) - day) * secondsPerDay
	}
}

func (c *clock) lookUp(second int64) {
	const year1900 = -25_567 * secondsPerDay
	// Java's old library of time zones knows no local mean time. Before 1900, it takes the zone's present standard time.
	if c.isJava && second < year1900 {
		_, inJanuary := time.Date(2100, time.January, 1, 0, 0, 0, 0, c.zone).Zone()
		_, inJuly := time.Date(2100, time.July, 1, 0, 0, 0, 0, c.zone).Zone()
		c.start, c.end, c.offset = math.MinInt64, year1900, int64(min(inJanuary, inJuly))
		return
	}
	t := time.Unix(second, 0).In(c.zone)
	_, offset := t.Zone()
	start, end := t.ZoneBounds()
	c.start, c.end, c.offset = start.Unix(), end.Unix(), int64(offset)
	if end.IsZero() {
		c.end = math.MaxInt64
	}
	if c.isJava {
		c.start = max(c.start, year1900)
	}
}

// javaZones are the abbreviations that Java takes for the names of zones.
var javaZones = map[string]string{
	"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires", "ART": "Africa/Cairo", "AST": "America/Anchorage",
	"BET": "America/Sao_Paulo", "BST": "Asia/Dhaka", "CAT": "Africa/Harare", "CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai",
	"EAT": "Africa/Addis_Ababa", "ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis", "IST": "Asia/Kolkata", "JST": "Asia/Tokyo",
	"MIT": "Pacific/Apia", "NET": "Asia/Yerevan", "NST": "Pacific/Auckland", "PLT": "Asia/Karachi", "PNT": "America/Phoenix", "PRT": "America/Puerto_Rico",
	"PST": "America/Los_Angeles", "SST": "Pacific/Guadalcanal", "VST": "Asia/Ho_Chi_Minh",
}

// loadZone returns nil for a name that is not known, or that stands for the zone of this machine.
func loadZone(name string) *time.Location {
	if offset, isFixed := sparktime.FixedOffset(name); isFixed {
		return time.FixedZone(name, int(offset.Seconds()))
	}
	zone, err := time.LoadLocation(cmp.Or(javaZones[name], name))
	if err != nil || name == "Local" || name == "localtime" {
		return nil
	}
	return zone
}
