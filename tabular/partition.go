package tabular

import (
	"database/sql"
	"encoding"
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/inputformat/inputformat"
)

// AssignPartition is [Assign] for the value of a partition. That is text, and takes
// the variable's type: a number, a truth value, a date or time with the year first,
// or an [encoding.TextUnmarshaler].
func AssignPartition(to reflect.Value, p inputformat.Partition) error {
	if p.Null {
		return nil
	}
	if err := assignText(to, p.Value); err != nil {
		return fmt.Errorf("partition %q: %w", p.Key, err)
	}
	return nil
}

func assignText(to reflect.Value, text string) error {
	t := to.Type()
	isTime := t.ConvertibleTo(reflect.TypeFor[time.Time]()) || t == reflect.TypeFor[sql.NullTime]() || t == reflect.TypeFor[sql.Null[time.Time]]()
	unmarshaler, isUnmarshaler := reflect.TypeAssert[encoding.TextUnmarshaler](to.Addr())
	_, isScanner := reflect.TypeAssert[sql.Scanner](to.Addr())
	// time.Time's own method knows only one of the layouts.
	readsText := isUnmarshaler && !isScanner && t != reflect.TypeFor[time.Time]()
	if isTime && !readsText {
		if moment, ok := parseTime(text); ok {
			return Assign(to, moment)
		}
	}
	switch {
	case t.Kind() == reflect.Pointer:
		to.Set(reflect.New(t.Elem()))
		return assignText(to.Elem(), text)
	case readsText:
		return unmarshaler.UnmarshalText([]byte(text))
	case isNumber(to):
		return Assign(to, Decimal(text))
	case t.Kind() == reflect.Bool:
		if truth, err := strconv.ParseBool(text); err == nil {
			return Assign(to, truth)
		}
	}
	return Assign(to, text)
}

// timeLayouts are how writers name directories after a time. Any may have a fraction of a second.
var timeLayouts = []string{
	time.DateOnly, time.DateTime, time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z07",
	"2006-01-02-15", "2006-01", "20060102", "2006010215",
}

func parseTime(text string) (time.Time, bool) {
	for _, layout := range timeLayouts {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment, true
		}
	}
	return time.Time{}, false
}
