package tabular

import (
	"fmt"
	"reflect"
	"time"

	"github.com/inputformat/inputformat/internal/structs"
)

// A Unit says what the integers of a column count, for a writer that keeps the unit in metadata
// of its own and not in the column's type. A row holds the integers as they are. The zero Unit is for plain numbers.
type Unit struct {
	Length time.Duration // a day, or at most a second
	// SinceEpoch says that an integer is a time since 1970, and not a duration.
	SinceEpoch bool
}

// Assign is the function [Assign], but gives a variable of a time or a duration what an integer means.
func (u Unit) Assign(to reflect.Value, value any) error {
	count, isCount := value.(int64)
	if !isCount || u.Length == 0 || !isTimeOrDuration(structs.NotNull(to.Type())) {
		return Assign(to, value)
	}
	if u.SinceEpoch && u.Length > time.Second {
		return Assign(to, time.Unix(count*int64(u.Length/time.Second), 0).UTC())
	}
	if u.SinceEpoch {
		perSecond := int64(time.Second / u.Length)
		return Assign(to, time.Unix(count/perSecond, count%perSecond*int64(u.Length)).UTC())
	}
	duration := time.Duration(count) * u.Length
	if duration/u.Length != time.Duration(count) {
		return structs.UnfitValue(to.Type(), fmt.Sprintf("%d times %v", count, u.Length), "int", structs.ErrUnfit)
	}
	return Assign(to, TimeOfDay(duration))
}
