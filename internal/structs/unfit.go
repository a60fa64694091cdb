package structs

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/inputformat/inputformat/internal/dates"
	"github.com/inputformat/inputformat/internal/expr"
)

// Unfit returns the error for a text that a [Setter] has refused with why. It names a type that would take the text.
func Unfit(t reflect.Type, text string, why error) error {
	return UnfitValue(t, fmt.Sprintf("%.100q", text), TypeFor(text), why)
}

// UnfitValue is [Unfit] for a value of any kind, given as it is shown and with the type that would take it.
func UnfitValue(t reflect.Type, shown, better string, why error) error {
	t = NotNull(t)
	if expr.IsNumber(strings.Trim(shown, `"`)) && (IsTime(t) || t == reflect.TypeFor[time.Duration]()) {
		why = errors.New("the data does not say what unit the number counts")
	}
	if errors.Is(why, ErrUnfit) {
		return fmt.Errorf("%v cannot hold %s; a field of type %s would take it", t, shown, better)
	}
	return fmt.Errorf("%v cannot hold %s: %w; a field of type %s would take it", t, shown, why, better)
}

// TypeFor names the most telling type that a text converts to.
func TypeFor(text string) string {
	_, errAsInt := strconv.ParseInt(text, 10, 64)
	_, errAsUint := strconv.ParseUint(text, 10, 64)
	_, errAsFloat := strconv.ParseFloat(text, 64)
	_, isTime := dates.ParseKnown(text)
	switch {
	case errAsInt == nil:
		return "int64"
	case errAsUint == nil:
		return "uint64"
	case errAsFloat == nil && expr.IsNumber(text):
		return "float64"
	case isTime:
		return "time.Time"
	}
	return "string"
}

// Either writes the names of a field for a message: "Total" or "total_cents".
func Either(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return strings.Join(quoted, " or ")
}
