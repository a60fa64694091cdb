package tabular

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/inputformat/inputformat/textio"
)

// MarshalJSON returns the row as a JSON object, and never fails. Dates and times are in ISO 8601, and decimals are
// exact numbers. Bytes are text, with \xNN for each byte that is not UTF-8. Infinities and NaN are strings.
func (r Row) MarshalJSON() ([]byte, error) { return jsonOf(r), nil }

// WriteJSON writes what MarshalJSON returns, piece by piece, so the JSON of a large row need not fit in memory. It
// ignores write errors: the buffer's owner must check for them.
func (r Row) WriteJSON(w textio.Buffer) {
	p := printer{to: w, text: w.AvailableBuffer()}
	p.row(r)
	p.flush()
}

// AppendJSON appends what MarshalJSON returns.
func (r Row) AppendJSON(b []byte) []byte {
	p := printer{text: b}
	p.row(r)
	return p.text
}

func jsonOf(value any) []byte {
	p := printer{text: make([]byte, 0, 48)}
	p.value(value)
	return p.text
}

// A printer writes values as JSON. It gathers them in text, which it hands to a buffer once it is long.
type printer struct {
	text []byte
	to   textio.Buffer // or nil, to keep all the text
}

// longText is where a printer stops gathering. Escapes can make a string six times as long.
const longText = 4 << 10

func (p *printer) flush() {
	_, _ = p.to.Write(p.text)
	p.text = p.to.AvailableBuffer()
}

func (p *printer) raw(text string) { p.text = append(p.text, text...) }

// item starts an item of an array or an object.
func (p *printer) item(i int) {
	if i > 0 {
		p.text = append(p.text, ',')
	}
	p.flushLong()
}

func (p *printer) flushLong() {
	if p.to != nil && len(p.text) > longText {
		p.flush()
	}
}

func (p *printer) key(i int, name string) {
	p.item(i)
	printString(p, name)
	p.raw(":")
}

func printString[S string | []byte](p *printer, s S) {
	if len(s) <= longText || p.to == nil {
		p.text = textio.AppendJSONString(p.text, s)
		return
	}
	p.flush()
	textio.WriteJSONString(p.to, s)
	p.text = p.to.AvailableBuffer()
}

// float writes as encoding/json does, which has no way to write a number that is not finite.
func (p *printer) float(x float64, bits int) {
	var isShort bool
	if bits == 64 {
		if p.text, isShort = appendShortFloat(p.text, x); isShort {
			return
		}
	}
	var text []byte
	var err error
	switch size := math.Abs(x); {
	case size == 0 || size >= 1e-5 && size < 1e20: // so it has no exponent
		p.text = strconv.AppendFloat(p.text, x, 'f', -1, bits)
		return
	case bits == 32:
		text, err = json.Marshal(float32(x))
	default:
		text, err = json.Marshal(x)
	}
	if err != nil {
		printString(p, fmt.Sprint(x))
	}
	p.text = append(p.text, text...)
}

// time takes a time in UTC, of kind date, timestamp or local timestamp.
func (p *printer) time(t time.Time, kind Kind) {
	p.raw(`"`)
	if year, month, day := t.Date(); year >= 0 && year <= 9999 {
		p.text = appendDay(p.text, year, int(month), day)
	} else {
		p.text = t.AppendFormat(p.text, time.DateOnly)
	}
	if kind != KindDate {
		hour, minute, second := t.Clock()
		p.text = appendClock(p.text, hour, minute, second, t.Nanosecond())
	}
	if kind == KindTimestamp && t.Location() == time.UTC {
		p.raw("Z")
	} else if kind == KindTimestamp {
		p.text = t.AppendFormat(p.text, "Z07:00")
	}
	p.raw(`"`)
}

func (p *printer) row(r Row) {
	p.raw("{")
	for i, name := range r.Names {
		p.key(i, name)
		p.value(r.Values[i])
	}
	p.raw("}")
}

func (p *printer) value(value any) {
	switch v := value.(type) {
	case nil:
		p.raw("null")
	case int64:
		p.text = strconv.AppendInt(p.text, v, 10)
	case bool:
		p.text = strconv.AppendBool(p.text, v)
	case float64:
		p.float(v, 64)
	case float32:
		p.float(float64(v), 32)
	case Decimal:
		p.raw(string(v))
	case string:
		printString(p, v)
	case []byte:
		printString(p, v)
	case time.Time:
		p.time(v, KindTimestamp)
	case Date:
		p.time(inUTC(time.Time(v)), KindDate)
	case LocalTime:
		p.time(inUTC(time.Time(v)), KindLocalTime)
	case json.RawMessage:
		p.written(v)
	case []any:
		p.raw("[")
		for i, item := range v {
			p.item(i)
			p.value(item)
		}
		p.raw("]")
	case map[string]any:
		p.raw("{")
		keys := make([]string, 0, 16) // on the stack, for most maps
		for key := range v {
			keys = append(keys, key)
		}
		slices.Sort(keys)
		for i, key := range keys {
			p.key(i, key)
			p.value(v[key])
		}
		p.raw("}")
	case Row:
		p.row(v)
	default:
		p.other(value)
	}
}

// inUTC returns the time in UTC that shows the same date and clock.
func inUTC(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.Add(time.Duration(offset) * time.Second).UTC()
}

// written prints a value that is already JSON, without its white space. The JSON must be valid.
func (p *printer) written(value []byte) {
	if p.to == nil {
		p.text = textio.AppendCompactJSON(p.text, value)
		return
	}
	p.flush()
	textio.WriteCompactJSON(p.to, value)
	p.text = p.to.AvailableBuffer()
}

func (p *printer) other(value any) {
	text, err := json.Marshal(value)
	if err != nil {
		printString(p, fmt.Sprint(value))
	}
	p.text = append(p.text, text...)
}
