package meta

import (
	"slices"
	"strings"
)

// A Calendar says which of a file's values count days as the Julian calendar does
// before October 1582. Spark wrote them so before version 3, and still can.
type Calendar struct {
	IsLegacy      bool   // for dates, and timestamps in UTC
	IsLegacyInt96 bool   // for those of that type
	Zone          string // the writer's; "" if it is unknown
}

const (
	sparkVersion = "org.apache.spark.version"
	sparkSchema  = "org.apache.spark.sql.parquet.row.metadata"
	sparkZone    = "org.apache.spark.timeZone"
	legacyDates  = "org.apache.spark.legacyDateTime"
	legacyInt96  = "org.apache.spark.legacyINT96"
)

func isAboutCalendar(key string) bool {
	return slices.Contains([]string{sparkVersion, sparkSchema, sparkZone, legacyDates, legacyInt96}, key)
}

func calendarOf(keyValues map[string]string, createdBy string) Calendar {
	has := func(key string) bool {
		_, found := keyValues[key]
		return found
	}
	version := keyValues[sparkVersion]
	isBefore := func(versions ...string) bool {
		if version == "" { // Spark has said so only since 2.4.6
			return has(sparkSchema) && strings.HasPrefix(createdBy, "parquet-mr")
		}
		return slices.ContainsFunc(versions, func(prefix string) bool { return strings.HasPrefix(version, prefix) })
	}
	zone := keyValues[sparkZone]
	return Calendar{
		IsLegacy:      has(legacyDates) || isBefore("1.", "2."),
		IsLegacyInt96: has(legacyInt96) || isBefore("1.", "2.", "3.0."),
		Zone:          strings.Clone(zone[:min(len(zone), 64)]),
	}
}
