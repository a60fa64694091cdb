package unmarshal_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode"
)

var (
	numbers = strings.Fields(`0 -0 1 -1 7 42 127 128 -128 -129 255 256 32767 32768 65535 65536 2147483647 2147483648 -2147483649 4294967295 4294967296
		9007199254740993 9223372036854775807 9223372036854775808 -9223372036854775808 -9223372036854775809 18446744073709551615 18446744073709551616
		27670116110564327424 123456789012345678901234567890 1.0 0.1 -0.0 1e2 1E+2 1e-2 2.50 1e22 1e23 0e999 1e400 -1e400 4.9e-324 2e-324 1.7976931348623157e308
		1.7976931348623159e308 3.4028235e38 3.4028236e38 1.00000005960464477539062500000000001 16777217 2.2250738585072011e-308 7.038531e-26 1e99999999999999999999`)
	// notNumbers are what strconv takes, or nearly.
	notNumbers = []string{"", " 1", "1 ", "+1", "01", "-", "1.", ".5", "1e", "0x10", "-0x1p2", "1_0", "Inf", "-Inf", "NaN", "null", "nul", "True", "1,2", "[1]", "{}"}
	words      = []string{"", "x", "bad", "Zürich", "世界", "😀", "\x7f", "\u2028", "\ufffd", `\"`, `\\`, `\/`, `\b\f\n\r\t`, `\u0000`, `\u00e9`, `\uD83D\ude00`, `\ud83d`, `\ude00`,
		`\ud83d\u0041`, `\ud83d\ud83d\ude00`, "{[", "]},:", "AQID", "AQ==", "AQ", `AQ\nID`, "2026-03-01T00:00:00Z", "2026-03-01T1:02:03,5+07:00", `2026-03-01T00:00:00\u005a`,
		"192.0.2.1", "true", "null", strings.Repeat("sixteen letters.", 9)}
	spaces = []string{"", "", "", "", "", "", "", " ", "\t", "\r\n  "}
	litter = []string{"", `"`, `\`, ",", ":", "{", "}", "[", "]", "0", "-", ".", "e", " ", "\t", "\n", "\f", "\x00", "\x1f", `\u00`, `\x`, `\'`, "null", "é", "\ufeff", "/**/", "'", "\xff", "\xdc", "\xa2", "\xed\xa0\x80"}
)

// text is mostly a value for t. At times it is for another type, or damaged.
func (d dice) text(t reflect.Type) string {
	if d.oneIn(5) {
		return d.damaged(d.value(t, 4))
	}
	return d.value(t, 4)
}

func (d dice) damaged(text string) string {
	at := d.IntN(len(text) + 1)
	return strings.Trim(text[:at]+pick(d, litter)+text[min(len(text), at+d.IntN(3)):], " \t\r\n")
}

func (d dice) value(t reflect.Type, depth int) string {
	if depth <= 0 || d.oneIn(12) {
		return "null"
	}
	hasMethods := reflect.PointerTo(t).NumMethod() > 0
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		return d.value(t.Elem(), depth)
	case hasMethods && d.oneIn(2):
		return d.quoted()
	case kind == reflect.Interface, d.oneIn(30), hasMethods && d.oneIn(3):
		return d.value(pick(d, typesOf(new(string), new(bool), new(int), new(float64), new([]any), new(map[string]any))), depth)
	case kind == reflect.String, kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && d.oneIn(2):
		return d.quoted()
	case kind == reflect.Bool:
		return strconv.FormatBool(d.oneIn(2))
	case kind == reflect.Slice, kind == reflect.Array:
		return d.list("[%s]", 4, func() string { return d.value(t.Elem(), depth-1) })
	case kind == reflect.Map:
		return d.list("{%s}", 4, func() string { return d.member(d.mapKey(), d.value(t.Elem(), depth-1)) })
	case kind == reflect.Struct:
		return d.list("{%s}", 6, func() string { return d.field(t, depth-1) })
	}
	return d.number()
}

func (d dice) number() string {
	switch d.IntN(8) {
	case 0:
		return pick(d, numbers)
	case 1:
		return fmt.Sprintf("%d.%de%d", d.Int64()>>d.IntN(64), d.Int64()>>d.IntN(64), d.IntN(70)-45)
	case 2:
		return fmt.Sprintf("%.*f", d.IntN(12), d.NormFloat64()*1e4)
	case 3:
		return fmt.Sprint(int64(d.Uint64()) >> d.IntN(64))
	}
	return strconv.Itoa(d.IntN(100))
}

func (d dice) quoted() string {
	switch d.IntN(6) {
	case 0:
		return `"` + d.number() + `"`
	case 1:
		return `"` + pick(d, notNumbers) + `"`
	case 2:
		return `"` + pick(d, words) + pick(d, words) + pick(d, words) + `"`
	}
	return `"` + pick(d, words) + `"`
}

func (d dice) mapKey() string {
	if d.oneIn(2) {
		return fmt.Sprintf(`"%d"`, d.IntN(3))
	}
	return d.quoted()
}

func (d dice) list(around string, most int, item func() string) string {
	items := make([]string, d.IntN(most))
	for i := range items {
		items[i] = pick(d, spaces) + item() + pick(d, spaces)
	}
	return fmt.Sprintf(around, cmp.Or(strings.Join(items, ","), pick(d, spaces)))
}

func (d dice) member(key, value string) string {
	return key + pick(d, spaces) + ":" + pick(d, spaces) + value
}

func (d dice) field(t reflect.Type, depth int) string {
	fields := reflect.VisibleFields(t)
	if len(fields) == 0 || d.oneIn(6) {
		return d.member(`"`+pick(d, names)+`"`, d.value(reflect.TypeFor[any](), depth))
	}
	f := pick(d, fields)
	name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
	if name == "" || d.oneIn(10) {
		name = f.Name
	}
	value := d.value(f.Type, depth)
	if strings.Contains(options, "string") && !d.oneIn(5) {
		inQuotes, _ := json.Marshal(value)
		value = string(inQuotes)
	}
	return d.member(d.respelled(name), value)
}

// respelled quotes a name, at times in another letter case or with escapes.
func (d dice) respelled(name string) string {
	var key strings.Builder
	isChanged := d.oneIn(3)
	for _, r := range name {
		for isChanged && d.oneIn(2) {
			r = unicode.SimpleFold(r)
		}
		if r == '"' || isChanged && d.oneIn(6) {
			fmt.Fprintf(&key, `\u%04x`, r)
		} else {
			key.WriteRune(r)
		}
	}
	return `"` + key.String() + `"`
}
