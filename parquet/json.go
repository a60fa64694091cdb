package parquet

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/inputformat/inputformat/internal/jsontext"
)

// MarshalJSON writes the row as people write its values: dates and times in ISO
// 8601, and decimals as exact numbers. Bytes are text, with \xNN for those that
// are not UTF-8. Infinities and NaN are strings.
func (r Row) MarshalJSON() ([]byte, error) { return appendJSON(nil, r), nil }

func appendJSON(b []byte, value any) []byte {
	switch v := value.(type) {
	case nil:
		return append(b, "null"...)
	case int64:
		return strconv.AppendInt(b, v, 10)
	case Decimal:
		return append(b, v...)
	case string:
		return jsontext.AppendString(b, v)
	case []byte:
		return jsontext.AppendString(b, v)
	case time.Time:
		return jsontext.AppendString(b, v.Format(time.RFC3339Nano))
	case Date, LocalTime, TimeOfDay:
		return jsontext.AppendString(b, fmt.Sprint(v))
	case []any:
		b = append(b, '[')
		for i, item := range v {
			b = appendJSON(appendComma(b, i), item)
		}
		return append(b, ']')
	case map[string]any:
		row := Row{Names: slices.Sorted(maps.Keys(v))}
		for _, key := range row.Names {
			row.Values = append(row.Values, v[key])
		}
		return appendJSON(b, row)
	case Row:
		b = append(b, '{')
		for i, name := range v.Names {
			b = appendJSON(append(jsontext.AppendString(appendComma(b, i), name), ':'), v.Values[i])
		}
		return append(b, '}')
	}
	text, err := json.Marshal(value)
	if err != nil { // not a finite number
		return jsontext.AppendString(b, fmt.Sprint(value))
	}
	return append(b, text...)
}

func appendComma(b []byte, i int) []byte {
	if i == 0 {
		return b
	}
	return append(b, ',')
}
