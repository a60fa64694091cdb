package tabular_test

import (
	"bytes"
	"encoding/json"
	"math"
	"testing"
	"time"

	"github.com/inputformat/inputformat/tabular"
)

func TestATimeOfDayPrintsAsItIs(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "00:00:00", 13*time.Hour + 4*time.Minute + 5250*time.Millisecond: "13:04:05.25", 1: "00:00:00.000000001",
		24 * time.Hour: "24:00:00", 838 * time.Hour: "838:00:00", -90 * time.Minute: "-01:30:00", -time.Millisecond: "-00:00:00.001",
	} {
		if got := tabular.TimeOfDay(d).String(); got != want {
			t.Errorf("%v: got %s, want %s", d, got, want)
		}
	}
}

func TestARowPrintsAsJSON(t *testing.T) {
	moment := march.Add(1500 * time.Millisecond)
	for _, c := range []struct {
		value any
		want  string
	}{
		{nil, `null`}, {true, `true`}, {int64(math.MinInt64), `-9223372036854775808`}, {uint64(math.MaxUint64), `18446744073709551615`},
		{float32(0.1), `0.1`}, {math.NaN(), `"NaN"`}, {math.Inf(-1), `"-Inf"`}, {tabular.Decimal("-12.30"), `-12.30`},
		{"é\"\n", `"é\"\n"`}, {[]byte("a\xff"), `"a\\xff"`},
		{moment, `"2026-03-01T00:00:01.5Z"`}, {tabular.LocalTime(moment), `"2026-03-01T00:00:01.5"`},
		{tabular.Date(march), `"2026-03-01"`}, {tabular.TimeOfDay(-time.Hour), `"-01:00:00"`},
		{[]any{}, `[]`}, {[]any{int64(1), nil}, `[1,null]`}, {map[string]any{"b": nil, "a": []byte("x")}, `{"a":"x","b":null}`},
		{tabular.Row{Names: []string{"b", "a"}, Values: []any{nil, tabular.Decimal("1.0")}}, `{"b":null,"a":1.0}`},
	} {
		row, want := tabular.Row{Names: []string{"v"}, Values: []any{c.value}}, `{"v":`+c.want+"}"
		var written bytes.Buffer
		row.WriteJSON(&written)
		if got, err := json.Marshal(row); string(got) != want || written.String() != want || err != nil {
			t.Errorf("got %s and %s, %v; want %s", got, &written, err, want)
		}
	}
}

func TestTextDropsOnlyTheOuterQuotes(t *testing.T) {
	for want, value := range map[string]any{`"a"`: `"a"`, `a\"`: []byte(`a"`), "2026-03-01": tabular.Date(march), "7": int64(7)} {
		if got := tabular.Text(value); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
