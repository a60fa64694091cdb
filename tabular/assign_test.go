package tabular_test

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"log/slog"
	"math"
	"math/big"
	"net"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/tabular"
)

var march = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

type (
	label string
	// dayFirst is a time that is written as 01032026.
	dayFirst time.Time
)

func (d *dayFirst) UnmarshalText(text []byte) error {
	moment, err := time.Parse("02012006", string(text))
	*d = dayFirst(moment)
	return err
}

type shouted string

func (s *shouted) UnmarshalText(text []byte) error {
	*s = shouted(strings.ToUpper(string(text)))
	return nil
}

// timeScanner takes only what a database gives for a timestamp.
type timeScanner struct{ at time.Time }

func (s *timeScanner) Scan(value any) error {
	at, isTime := value.(time.Time)
	s.at = at
	if !isTime {
		return errors.New("no time")
	}
	return nil
}

func TestOurTypesAreArgumentsForADatabase(t *testing.T) {
	for value, want := range map[any]any{
		tabular.Date(march): march, tabular.LocalTime(march): march, tabular.Decimal("1.50"): "1.50", tabular.Decimal(""): nil, tabular.TimeOfDay(time.Hour): "01:00:00",
	} {
		if got, err := driver.DefaultParameterConverter.ConvertValue(value); got != want || err != nil {
			t.Errorf("%#v: got %#v, %v", value, got, err)
		}
	}
}

func variableLike(value any) reflect.Value { return reflect.New(reflect.TypeOf(value)).Elem() }

func TestAssignConverts(t *testing.T) {
	for _, c := range []struct{ value, want any }{
		{nil, 0}, {nil, (*int)(nil)}, {int64(7), new(7)}, {int64(-128), int8(-128)}, {uint64(7), 7}, {int64(7), 7.0},
		{2.0, 2}, {0.1, float32(0.1)}, {math.Inf(1), float32(math.Inf(1))},
		{"a", label("a")}, {"a", []byte("a")}, {[]byte("a"), "a"}, {[]byte("ab"), [2]byte{'a', 'b'}},
		{tabular.Decimal("-12.00"), -12}, {tabular.Decimal("1.50"), 1.5}, {tabular.Decimal("1.50"), "1.50"},
		{tabular.Decimal("18446744073709551615"), uint64(math.MaxUint64)},
		{tabular.Date(march), march}, {tabular.Date(march), "2026-03-01"}, {tabular.TimeOfDay(time.Hour), time.Hour},
		{"7", 7}, {" 7.0", 7}, {int64(65), "65"}, {int64(1), true}, {int64(12), *big.NewInt(12)}, {"::1", netip.IPv6Loopback()}, {[]byte("::1"), netip.IPv6Loopback()},
		{"::1", net.IPv6loopback}, {[]byte{10, 0, 0, 1}, net.IP{10, 0, 0, 1}}, {"loud", shouted("LOUD")}, {int64(4), slog.LevelWarn}, {"warn", slog.LevelWarn},
		{"2026-03-01T00:00:00", march}, {march, tabular.Date(march)}, {"99991231", tabular.Date(time.Date(9999, 12, 31, 0, 0, 0, 0, time.UTC))},
		{"0 days 02:16:00", 136 * time.Minute}, {"PT8160S", 136 * time.Minute}, {tabular.Date(march), sql.NullString{String: "2026-03-01", Valid: true}},
		{"2026-03-01", timeScanner{march}}, {tabular.Date(march), timeScanner{march}},
		{tabular.Date(march), sql.NullTime{Time: march, Valid: true}}, {tabular.Decimal("1.50"), sql.NullString{String: "1.50", Valid: true}},
	} {
		to := variableLike(c.want)
		if err := tabular.Assign(to, c.value); err != nil || !reflect.DeepEqual(to.Interface(), c.want) {
			t.Errorf("%#v: got %#v, %v; want %#v", c.value, to, err, c.want)
		}
	}
}

func TestAssignLosesNothing(t *testing.T) {
	for _, c := range []struct{ value, like any }{
		{int64(128), int8(0)}, {int64(-1), uint64(0)}, {uint64(math.MaxUint64), int64(0)}, {1.5, 0}, {math.NaN(), 0}, {1e300, float32(0)},
		{tabular.Decimal("1.50"), 0}, {tabular.Decimal("18446744073709551616"), uint64(0)},
		{"x", 0}, {"7.000", 0}, {true, 0}, {[]byte("abc"), [2]byte{}}, {[]any{}, ""}, {"x", tabular.Decimal("")}, {"1.2.3", netip.Addr{}},
		{int64(7), time.Duration(0)}, {tabular.Decimal("7"), time.Duration(0)}, {"7", time.Duration(0)}, {int64(20260301), march}, {"P1M", time.Duration(0)},
		{march.Add(time.Hour), tabular.Date{}},
	} {
		to := variableLike(c.like)
		if err := tabular.Assign(to, c.value); err == nil {
			t.Errorf("%#v became %#v", c.value, to)
		}
	}
}

func TestAPartitionTakesTheVariablesType(t *testing.T) {
	for _, c := range []struct {
		text string
		want any
	}{
		{"07", 7}, {"7.000", 7}, {"1.0E7", 10_000_000}, {"010", new(uint8(10))}, {"07", "07"}, {"", new("")}, {"-1.5", -1.5}, {"true", true}, {"eu", []byte("eu")},
		{"2026-03-01", march}, {"2026-03", &march}, {"20260301", tabular.Date(march)}, {"2026-03-01-07", march.Add(7 * time.Hour)},
		{"2026-03-01 00:00:01.5", march.Add(1500 * time.Millisecond)}, {"2026-03-01T00:00:00Z", march},
		{"2026-03-01", sql.NullTime{Time: march, Valid: true}}, {"07", sql.NullInt64{Int64: 7, Valid: true}},
		{"", 0}, {"None", (*int)(nil)}, {"NULL", time.Time{}}, {"null", "null"}, {"12:30:00.5", tabular.TimeOfDay(45000500 * time.Millisecond)},
		{"::1", netip.IPv6Loopback()}, {"01032026", dayFirst(march)},
		{"20101011", dayFirst(time.Date(1011, 10, 20, 0, 0, 0, 0, time.UTC))},
	} {
		to := variableLike(c.want)
		if err := tabular.AssignPartition(to, inputformat.Partition{Key: "k", Value: c.text}); err != nil || !reflect.DeepEqual(to.Interface(), c.want) {
			t.Errorf("%q: got %#v, %v; want %#v", c.text, to, err, c.want)
		}
		to = variableLike(c.want)
		if err := tabular.AssignPartition(to, inputformat.Partition{Key: "k", Null: true}); err != nil || !to.IsZero() {
			t.Errorf("null: got %#v, %v", to, err)
		}
	}
	for text, like := range map[string]any{"x": 0, "abc": tabular.Decimal(""), "2026-03-01 07:00:00": tabular.Date{}, "25:00:00": tabular.TimeOfDay(0), "1.5": 0, "300": uint8(0), "maybe": false, "01/03/2026": march, "::x": netip.Addr{}} {
		err := tabular.AssignPartition(variableLike(like), inputformat.Partition{Key: "k", Value: text})
		if err == nil || !strings.Contains(err.Error(), `partition "k"`) {
			t.Errorf("%q into %T: got %v", text, like, err)
		}
	}
}

func TestAConstantSharesNoMemory(t *testing.T) {
	type Inner struct{ Hour *int }
	type row struct {
		*Inner
		Address net.IP
		Boxed   sql.Null[[]byte]
		Day     time.Time
	}
	values := map[string]string{"Hour": "07", "Address": "::1", "Boxed": "x", "Day": "2026-03-01"}
	var a, b row
	for _, field := range bind.Fields(reflect.TypeFor[row](), "") {
		c, err := bind.NewConstant(field, inputformat.Partition{Key: field.Name, Value: values[field.Name]}, tabular.AssignPartition)
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(c.Fill(reflect.ValueOf(&a)), c.Fill(reflect.ValueOf(&b))); err != nil {
			t.Fatal(err)
		}
	}
	*a.Hour, a.Address[0], a.Boxed.V[0] = 0, 1, 0
	if want := (row{&Inner{new(7)}, net.IPv6loopback, sql.Null[[]byte]{V: []byte("x"), Valid: true}, march}); !reflect.DeepEqual(b, want) {
		t.Errorf("got %+v", b)
	}
}

func TestAConstantConvertsOnce(t *testing.T) {
	for _, like := range []any{march, &march, 0} {
		calls := 0
		assign := func(to reflect.Value, p inputformat.Partition) error {
			calls++
			return tabular.AssignPartition(to, p)
		}
		c, err := bind.NewConstant(bind.Field{Type: reflect.TypeOf(like)}, inputformat.Partition{Value: "20260301"}, assign)
		if err != nil || c.Fill(variableLike(like)) != nil || calls != 1 {
			t.Errorf("%T: %d calls, %v", like, calls, err)
		}
	}
}

func TestAMisfitIsNeverCorrupt(t *testing.T) {
	refuse := func(reflect.Value, inputformat.Partition) error { return inputformat.ErrCorrupt }
	_, err := bind.NewConstant(bind.Field{Type: reflect.TypeFor[int]()}, inputformat.Partition{}, refuse)
	if !errors.Is(err, inputformat.ErrUnsupported) || errors.Is(err, inputformat.ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}
