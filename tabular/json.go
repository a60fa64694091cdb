package tabular

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/inputformat/inputformat/textio"
)

// MarshalJSON writes the row as people write its values: dates and times in ISO
// 8601, and decimals as exact numbers. Bytes are text, with \xNN for those that
// are not UTF-8. Infinities and NaN are strings.
func (r Row) MarshalJSON() ([]byte, error) { return jsonOf(r), nil }

// WriteJSON is MarshalJSON for a row that need not fit the memory once it is escaped.
func (r Row) WriteJSON(w textio.Buffer) { writeJSON(w, r) }

func jsonOf(value any) []byte {
	var b bytes.Buffer
	writeJSON(&b, value)
	return b.Bytes()
}

// writeJSON leaves errors to the buffer's owner.
func writeJSON(w textio.Buffer, value any) {
	switch v := value.(type) {
	case nil:
		io.WriteString(w, "null")
	case int64:
		_, _ = w.Write(strconv.AppendInt(w.AvailableBuffer(), v, 10))
	case bool:
		io.WriteString(w, strconv.FormatBool(v))
	case float64:
		writeFloat(w, v)
	case Decimal:
		io.WriteString(w, string(v))
	case string:
		textio.WriteJSONString(w, v)
	case []byte:
		textio.WriteJSONString(w, v)
	case time.Time:
		textio.WriteJSONString(w, v.Format(time.RFC3339Nano))
	case Date, LocalTime, TimeOfDay:
		textio.WriteJSONString(w, fmt.Sprint(v))
	case []any:
		io.WriteString(w, "[")
		for i, item := range v {
			writeComma(w, i)
			writeJSON(w, item)
		}
		io.WriteString(w, "]")
	case map[string]any:
		row := Row{Names: slices.Sorted(maps.Keys(v))}
		for _, key := range row.Names {
			row.Values = append(row.Values, v[key])
		}
		writeJSON(w, row)
	case Row:
		io.WriteString(w, "{")
		for i, name := range v.Names {
			writeComma(w, i)
			textio.WriteJSONString(w, name)
			io.WriteString(w, ":")
			writeJSON(w, v.Values[i])
		}
		io.WriteString(w, "}")
	default:
		writeOther(w, value)
	}
}

// writeFloat spares the usual ones the reflection of writeOther.
func writeFloat(w textio.Buffer, x float64) {
	if size := math.Abs(x); size >= 1e-6 && size < 1e21 { // which encoding/json writes with no exponent
		_, _ = w.Write(strconv.AppendFloat(w.AvailableBuffer(), x, 'f', -1, 64))
	} else {
		writeOther(w, x)
	}
}

func writeOther(w textio.Buffer, value any) {
	text, err := json.Marshal(value)
	if err != nil { // not a finite number
		textio.WriteJSONString(w, fmt.Sprint(value))
	} else {
		_, _ = w.Write(text)
	}
}

func writeComma(w textio.Buffer, i int) {
	if i > 0 {
		io.WriteString(w, ",")
	}
}
