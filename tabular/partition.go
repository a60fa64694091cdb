package tabular

import (
	"database/sql"
	"encoding"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"time"

	"github.com/inputformat/inputformat"
)

// AssignPartition is [Assign] for the value of a partition. That is text, and takes
// the variable's type: a number, a truth value, a date or time with the year first,
// or an [encoding.TextUnmarshaler]. For the first three, NULL, None and nothing are null too.
func AssignPartition(to reflect.Value, p inputformat.Partition) error {
	if p.Null || isTyped(to.Type()) && nullWord.MatchString(p.Value) {
		return nil
	}
	if err := assignText(to, p.Value); err != nil {
		return fmt.Errorf("partition %q: %w", p.Key, err)
	}
	return nil
}

var (
	// How other writers than Hive spell a null.
	nullWord     = regexp.MustCompile(`(?i)^(|null|none|\\n|__null__|nat|<na>)$`)
	numberSyntax = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
)

// isTyped holds for a number, a truth value or a time that does not read text by itself.
func isTyped(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		return isTyped(t.Elem())
	}
	readsText := reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	isPlain := isNumber(reflect.Zero(t)) || t.Kind() == reflect.Bool || t == reflect.TypeFor[Decimal]() || t.ConvertibleTo(reflect.TypeFor[time.Time]())
	return isPlain && !readsText || t == reflect.TypeFor[time.Time]()
}

func assignText(to reflect.Value, text string) error {
	t := to.Type()
	isTime := t.ConvertibleTo(reflect.TypeFor[time.Time]()) || t == reflect.TypeFor[sql.NullTime]() || t == reflect.TypeFor[sql.Null[time.Time]]()
	unmarshaler, isUnmarshaler := reflect.TypeAssert[encoding.TextUnmarshaler](to.Addr())
	_, isScanner := reflect.TypeAssert[sql.Scanner](to.Addr())
	// time.Time's own method knows only one of the layouts.
	readsText := isUnmarshaler && !isScanner && t != reflect.TypeFor[time.Time]()
	if isTime && !readsText {
		moment, ok := parseTime(text)
		losesTime := t == reflect.TypeFor[Date]() && !moment.Equal(moment.Truncate(24*time.Hour))
		if ok && !losesTime {
			return Assign(to, moment)
		}
	}
	switch {
	case t.Kind() == reflect.Pointer:
		to.Set(reflect.New(t.Elem()))
		return assignText(to.Elem(), text)
	case readsText:
		return unmarshaler.UnmarshalText([]byte(text))
	case t == reflect.TypeFor[Decimal]() && !numberSyntax.MatchString(text):
		return fmt.Errorf("%v cannot hold %q", t, text)
	case t == reflect.TypeFor[TimeOfDay]():
		clock, err := time.Parse(time.TimeOnly, text)
		to.SetInt(int64(clock.Sub(clock.Truncate(24 * time.Hour))))
		return err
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
