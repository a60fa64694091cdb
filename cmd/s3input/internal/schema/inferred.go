package schema

import (
	"bytes"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/inputformat/inputformat/tabular"
)

const (
	// JSON objects that have more keys than this between them are taken for a map, whose keys are data.
	maxColumns, maxNestedFields = 10_000, 200
	// A JSON value that lies deeper is of any type.
	maxDepth = 32
	// A float64 keeps every integer of so many digits.
	exactDigits = 15
)

// AddJSON widens the type for a JSON value.
func (t *Type) AddJSON(value []byte) { t.addJSON(gjson.ParseBytes(value), 0) }

func (t *Type) addJSON(value gjson.Result, depth int) {
	switch {
	case value.Type == gjson.Null:
		t.isNullable = true
	case value.Type == gjson.Number:
		t.addNumber(value.Raw)
	case value.Type == gjson.String: // "7" stays a string, since its writer could have written 7
		t.addKind(timeKind(value.Str))
	case value.IsBool():
		t.addKind(tabular.KindBool)
	case depth == maxDepth:
		t.addKind(kindAny)
	case value.IsArray():
		t.addKind(tabular.KindList)
		for _, item := range value.ForEach {
			t.item.addJSON(item, depth+1)
		}
	default:
		t.addObject(value, depth)
	}
}

func (t *Type) addObject(object gjson.Result, depth int) {
	var names []string
	var values []gjson.Result
	for key, value := range object.ForEach {
		names, values = append(names, key.Str), append(values, value)
	}
	t.addKind(tabular.KindStruct)
	if t.kind != tabular.KindStruct {
		for _, value := range values {
			t.item.addJSON(value, depth+1)
		}
		return
	}
	for i, f := range t.nextRecord(names) {
		f.addJSON(values[i], depth+1)
	}
	if len(t.fields) > maxColumns || depth > 0 && len(t.fields) > maxNestedFields {
		t.becomeMap()
	}
}

// AddText widens the type for a row of text, such as the cells of CSV or the partitions of an object. An empty cell is null.
func (t *Type) AddText(names []string, cells [][]byte) {
	t.addKind(tabular.KindStruct)
	for i, f := range t.nextRecord(names) {
		f.isText = true
		switch cell := cells[i]; {
		case len(cell) == 0:
			f.isNullable = true
		case f.kind == tabular.KindString: // which no cell can widen
		case number.Match(cell):
			f.addNumber(string(cell))
			f.addFractions(fractionsOf(cell))
		case truth.Match(cell):
			f.addKind(tabular.KindBool)
		default:
			f.addKind(timeKind(string(cell)))
		}
	}
}

var (
	// number leaves out what may be a code or a phone number: 007, +49301234 and 12E3.
	number = regexp.MustCompile(`^(0|-?[1-9]\d*|-?(0|[1-9]\d*)(\.\d+([eE][-+]?\d+)?|[eE][-+]\d+)|NaN|-?inf|-?Infinity)$`)
	truth  = regexp.MustCompile(`^(true|True|TRUE|false|False|FALSE)$`)
	// moment leaves out what may be something else, such as 20260301, and what a time.Time would round.
	moment = regexp.MustCompile(`^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(Z| UTC|[-+]\d\d(?::?\d\d)?)?)?$`)
)

// fractions tell a column of numbers from a column of versions. A program prints numbers with a fixed number of
// decimals, as in 1.10 and 1.25, or with no needless zero, as in 1.1 and 1.25. Only versions are 1.1 and 1.10.
type fractions struct {
	digits           int // after the point, or 0 if no text had a point
	vary, endInZeros bool
}

func fractionsOf(text []byte) fractions {
	_, digits, _ := bytes.Cut(text, []byte("."))
	if bytes.ContainsAny(digits, "eE") {
		return fractions{}
	}
	return fractions{digits: len(digits), endInZeros: len(digits) > 1 && digits[len(digits)-1] == '0'}
}

func (t *Type) addFractions(other fractions) {
	f := &t.fractions
	f.vary = f.vary || other.vary || f.digits != other.digits && f.digits > 0 && other.digits > 0
	f.digits, f.endInZeros = max(f.digits, other.digits), f.endInZeros || other.endInZeros
	if f.vary && f.endInZeros && t.kind == tabular.KindFloat64 {
		t.kind = tabular.KindString
	}
}

func (t *Type) addKind(kind tabular.Kind) {
	if t.kind != kind {
		t.widen(&Type{kind: kind, isInferred: true})
	}
}

// addNumber chooses text for a number that neither an int64 nor a float64 would give back, such as an id of 20 digits.
func (t *Type) addNumber(text string) {
	_, err := strconv.ParseInt(text, 10, 64)
	switch {
	case err == nil:
		t.isLong = t.isLong || len(text) > exactDigits
		t.addKind(tabular.KindInt)
		t.bits = 64
	case strings.Trim(text, "-0123456789") != "" && fitsFloat(text):
		t.addKind(tabular.KindFloat64)
	default:
		t.addKind(tabular.KindString)
	}
}

// fitsFloat reports whether a number's float64, printed with as many digits, has the number's digits.
func fitsFloat(text string) bool {
	x, err := strconv.ParseFloat(text, 64)
	digits := significantDigits(text)
	return err == nil && (digits == "" || digits == significantDigits(strconv.FormatFloat(x, 'e', len(digits)-1, 64)))
}

// significantDigits returns "125" for -0.01250 and for 1.25e3.
func significantDigits(text string) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	return strings.TrimFunc(strings.Replace(mantissa, ".", "", 1), func(r rune) bool { return r < '1' || r > '9' })
}

// timeKind returns the kind of date or timestamp that a text spells in ISO 8601, or else that of a string.
func timeKind(text string) tabular.Kind {
	parts := moment.FindStringSubmatch(text)
	switch {
	case parts == nil || tabular.Assign(reflect.ValueOf(new(time.Time)).Elem(), text) != nil:
		return tabular.KindString
	case parts[1] == "":
		return tabular.KindDate
	case parts[2] == "":
		return tabular.KindLocalTime
	}
	return tabular.KindTimestamp
}
