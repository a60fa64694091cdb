package expr

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inputformat/inputformat/internal/dates"
)

const asText = "to compare as text, put the value in single quotes"

var (
	errKinds     = errors.New("they are of different kinds; leave that value out with a further condition (!=) or, " + asText)
	errLooseDate = errors.New("only dates in digits, with the year's four first, have a sure meaning; list the values with = and in single quotes, as the data spells them")
	errCount     = errors.New("the data has a number there, and no date; compare with the number that the data would hold")
	errSpelling  = errors.New("as text and as dates they compare differently; spell the value as the data does, or write a date without quotes")
	errPrecision = errors.New("one is a span of time that holds the other; use >= and <, with values no finer than the data")
	errZones     = errors.New("the condition's value has a time zone, and the data has none; write the value without one")
)

// A TextTest applies a comparison to data that has no type, such as a partition or a cell of CSV. The
// comparison's value then gives the type: a bare number, date, time or truth value is read as that, and any
// other value is text. It is safe for concurrent use.
type TextTest struct {
	Admits
	condition Condition
	values    []string
	isNegated bool

	pattern Pattern // of a LIKE
	// The values by their kind; nil if there is none of that kind. 20260301 is both a number and a date.
	numbers, clocks, truths, texts *Keys
	dates                          *dateKeys
	// quotedDates are the texts, if all of them are dates too. SQL has people quote dates, so the order of texts could mislead.
	quotedDates *dateKeys
	// These say that a value is bare and looks like 1.9.0, or like 01/03/2026.
	isVersion, isLooseDate bool
}

// NewTextTest returns the test of a comparison, or with isNegated of its opposite.
func NewTextTest(c Condition, isNegated bool) *TextTest {
	t := &TextTest{condition: c, isNegated: isNegated}
	admits, values := AdmitsOf(c, isNegated, true)
	t.Admits = admits
	if c.Operator == Like {
		t.pattern = NewPattern(c.Values[0])
		return t
	}
	var numbers, clocks, truths, texts []string
	var bareDates, quotedDates []dates.Moment
	for _, v := range values {
		number, isNumber := AppendNumber(nil, v.Text)
		clock, isClock := appendClock(nil, v.Text)
		moment, isDate := dates.Parse(v.Text)
		switch {
		case v.IsQuoted || !isNumber && !isClock && !isDate && !isTruth(v.Text):
			texts = append(texts, v.Text)
		case isNumber:
			numbers = append(numbers, string(number))
		case isClock:
			clocks = append(clocks, string(clock))
		case isTruth(v.Text):
			truths = append(truths, strings.ToLower(v.Text))
		}
		if isDate && !v.IsQuoted {
			bareDates = append(bareDates, moment)
		} else if isDate && !isNumber {
			quotedDates = append(quotedDates, moment)
		}
		isBareWord := !v.IsQuoted && !isNumber
		t.values, t.isVersion = append(t.values, v.Text), isBareWord && !t.isEquality() && versionSyntax.MatchString(v.Text)
		t.isLooseDate = t.isLooseDate || isBareWord && !isDate && looseDate.MatchString(v.Text)
	}
	t.numbers, t.clocks, t.truths, t.texts = keysOrNil(numbers), keysOrNil(clocks), keysOrNil(truths), keysOrNil(texts)
	t.dates = newDateKeys(bareDates)
	if len(quotedDates) == len(values) { // in a list of codes, one may look like a date by chance
		t.quotedDates = newDateKeys(quotedDates)
	}
	return t
}

// appendClock appends the key of a time of day, or reports false.
func appendClock(key []byte, text string) (_ []byte, ok bool) {
	clock, ok := dates.ParseClock(text)
	return AppendTime(key, time.Time{}.Add(clock)), ok
}

func keysOrNil(keys []string) *Keys {
	if len(keys) == 0 {
		return nil
	}
	return NewKeys(keys)
}

func (t *TextTest) isEquality() bool { return isEquality(t.condition.Operator) }

// HasDate reports whether a bare value is a date, and no number.
func (t *TextTest) HasDate() bool { return t.dates != nil && t.numbers == nil }

// Meets tests a text that is not null. It fails where the answer would be a guess.
func (t *TextTest) Meets(text string) (bool, error) { return t.meets(text, t.compare) }

func (t *TextTest) meets(text string, compare func(string) (int, error)) (bool, error) {
	switch {
	case t.pattern != nil:
		return t.pattern.Match(text) != t.isNegated, nil
	case t.standsForNull(text):
		return t.Null, nil
	case len(text) == len("NaN") && (t.numbers != nil || len(t.values) == 0) && strings.EqualFold(text, "NaN") && !t.ListsText(text):
		return t.NaN, nil
	case len(t.values) == 0:
		return t.Greater, nil
	}
	order, err := compare(text)
	return err == nil && t.Order(order), err
}

// standsForNull reports whether a text such as NULL can only be a null, since it is compared with a number, date or truth value.
func (t *TextTest) standsForNull(text string) bool {
	isTyped := t.numbers != nil || t.dates != nil || t.clocks != nil || t.truths != nil || t.quotedDates != nil
	return isTyped && IsNullWord(text) && !t.ListsText(text)
}

// ListsText reports whether the comparison is = or !=, and names a text.
func (t *TextTest) ListsText(text string) bool {
	return t.isEquality() && t.texts != nil && t.texts.Compare(text) == 0
}

// compare returns the order of a text against the value. For a list, 0 means that the text is listed.
func (t *TextTest) compare(text string) (order int, err error) {
	order, err = t.compareAsType(strings.TrimSpace(text))
	isSettled := err == nil && order == 0 || err != nil && !errors.Is(err, errKinds)
	switch {
	case isSettled, err == nil && !t.isEquality():
		return order, err
	case t.texts != nil:
		return t.compareAsText(text)
	case err == nil:
		return order, nil
	case looseDate.MatchString(text) && t.dates != nil:
		return 0, errLooseDate
	case t.HasDate() && IsNumber(text):
		return 0, errCount
	case t.numbers == nil && isAlike(text, t.values[0]):
		return cmp.Compare(text, t.values[0]), nil
	}
	return 0, errKinds
}

func (t *TextTest) compareAsType(text string) (int, error) {
	var room [32]byte
	if t.numbers != nil {
		if key, isNumber := AppendNumber(room[:0], text); isNumber {
			return t.numbers.Compare(string(key)), nil
		}
	}
	if t.dates != nil {
		if moment, isDate := dates.Parse(text); isDate {
			return t.dates.compare(moment, t.Admits)
		}
	}
	if t.clocks != nil {
		if key, isClock := appendClock(room[:0], text); isClock {
			return t.clocks.Compare(string(key)), nil
		}
	}
	if t.truths != nil {
		if truth, err := strconv.ParseBool(text); err == nil {
			return t.truths.Compare(strconv.FormatBool(truth)), nil
		}
	}
	if t.isVersion && versionSyntax.MatchString(text) {
		return compareVersions(text, t.values[0]), nil
	}
	return 0, errKinds
}

// compareAsText fails where the order of texts plainly misleads.
func (t *TextTest) compareAsText(text string) (int, error) {
	order := t.texts.Compare(text)
	ordersBareWord := !t.isEquality() && !t.condition.Quoted
	switch {
	case t.quotedDates != nil:
		return order, t.checkAgainstDates(text, order)
	case order == 0:
	case t.isLooseDate && (ordersBareWord || isDate(text)):
		return 0, errLooseDate
	case ordersBareWord && startsLikeNumber(text) && (IsNumber(text) || isDate(text)) && !isAlike(text, t.values[0]):
		return 0, errKinds // as for price>cost, where the second word is no column
	}
	return order, nil
}

func (t *TextTest) checkAgainstDates(text string, asText int) error {
	moment, isDate := dates.Parse(text)
	switch {
	case asText == 0, moment.Precision == dates.Year:
		return nil
	case !isDate && IsNumber(text) && slices.Min(t.quotedDates.precisions) >= dates.Day: // such as Excel's days, or seconds since 1970
		return errCount
	case !isDate && looseDate.MatchString(text):
		return errLooseDate
	case !isDate, moment.Precision < dates.Minute && !t.isEquality() && strings.HasPrefix(text, t.values[0]): // as for dt>'2026-03'
		return nil
	}
	asDates, err := t.quotedDates.compare(moment, t.Admits)
	if err != nil && t.isEquality() || err == nil && t.Order(asDates) != t.Order(asText) {
		return errSpelling
	}
	return nil
}

// Misapplied returns the error for a value that a comparison cannot be applied to.
func Misapplied(c Condition, value string, why error) error { return &misapplied{c, value, why} }

// misapplied is worded only when it is asked, since another term often decides the answer, row after row.
type misapplied struct {
	comparison Condition
	value      string
	why        error
}

func (m *misapplied) Error() string {
	return fmt.Sprintf("the condition %.200q cannot be applied to %.100q: %v", m.comparison, m.value, m.why)
}

func (m *misapplied) Unwrap() error { return m.why }
