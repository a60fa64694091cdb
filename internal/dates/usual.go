package dates

import (
	"encoding/binary"
	"time"
)

// ParseUsual is a short way through [Parse] for the timestamps that programs write: 2026-03-01T12:30:00, perhaps
// with a space for the T, a fraction, and a Z or +00 at the end. It returns false for any other text.
func ParseUsual(text []byte) (_ time.Time, ok bool) {
	if len(text) < len("2026-03-01T12:30:00") || text[10] != 'T' && text[10] != ' ' {
		return time.Time{}, false
	}
	century, year, month, day := pair(text[0:]), pair(text[2:]), pair(text[5:]), pair(text[8:])
	hour, minute, second := pair(text[11:]), pair(text[14:]), pair(text[17:])
	hasMarks := text[4] == '-' && text[7] == '-' && text[13] == ':' && text[16] == ':'
	if !hasMarks || century|year > 127 || month-1 >= 12 || hour >= 24 || minute >= 60 || second >= 60 {
		return time.Time{}, false
	}
	year += 100 * century
	rest, nanos := text[19:], 0
	if len(rest) > 1 && rest[0] == '.' && rest[1]-'0' < 10 {
		unit := int(time.Second)
		for rest = rest[1:]; len(rest) > 0 && rest[0]-'0' < 10; rest = rest[1:] {
			unit /= 10
			nanos += unit * int(rest[0]-'0')
		}
	}
	isUTC := len(rest) == 0 || string(rest) == "Z" || string(rest) == "+00" || string(rest) == "+00:00"
	if !isUTC || day-1 >= uint(daysIn(int(year), int(month))) {
		return time.Time{}, false
	}
	return time.Unix(daysSince1970(year, month, day)*86400+int64(hour*3600+minute*60+second), int64(nanos)).UTC(), true
}

// pair returns the number that two digits spell, or 255.
func pair(text []byte) uint {
	both := uint(binary.LittleEndian.Uint16(text)) ^ 0x3030
	if (both|(both+0x0606))&0xf0f0 != 0 {
		return 255
	}
	return both&0xff*10 + both>>8
}

// daysSince1970 counts in years that begin in March, so that a leap day comes last. It adds 400 years to stay above zero.
func daysSince1970(year, month, day uint) int64 {
	const before1970 = 719468 + 146097
	year, month = year+400, month+9
	year, month = year-1+month/12, month%12
	return int64(365*year+year/4-year/100+year/400+(153*month+2)/5+day-1) - before1970
}
