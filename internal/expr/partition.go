package expr

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/inputformat/inputformat/internal/dates"
)

var (
	errZeros     = errors.New("as numbers they are equal, and as versions or codes they are not; spell a number as the partition does or, " + asText)
	errVersions  = errors.New("as numbers and as versions they compare differently; write a number with as many decimals as the partition, or a version with three parts")
	errDigits    = errors.New("their digits come in one order as numbers, and in another as text; list the values with = or, " + asText)
	errBareDates = errors.New("as numbers and as dates they compare differently; write a number with a point (2000.0), or a date with dashes")
)

// MetByPartition is [TextTest.Meets] for the value of a directory that is not null. People name
// directories after versions and codes, so more answers are in doubt than for a cell. And a
// directory of another kind, such as day=latest, is just not equal to day=7.
func (t *TextTest) MetByPartition(value string) (isMet bool, err error) {
	isMet, err = t.meets(value, t.comparePartition)
	if t.condition.Operator == IsNull && value != "" && IsNullWord(value) {
		asText := Condition{Operator: "=", Column: t.condition.Column, Values: []string{value}, Quoted: true}
		err = fmt.Errorf("it may be a null or a text; say which with a further condition, as in: %v or %v", t.condition, asText)
	}
	if err != nil {
		return false, Misapplied(t.condition, value, err)
	}
	return isMet, nil
}

func (t *TextTest) comparePartition(have string) (int, error) {
	if slices.Contains(t.values, have) {
		return 0, nil
	}
	order, err := t.compare(have)
	if errors.Is(err, errCount) { // it is just a directory of another kind
		err = errKinds
	}
	isOtherKind, isAllText := errors.Is(err, errKinds), t.condition.Quoted && t.condition.Bare == nil
	switch {
	case isAllText && isOtherKind:
		return order, nil
	case isAllText:
		return order, err
	case isOtherKind && t.isEquality() && !slices.ContainsFunc(t.values, func(want string) bool { return mayBeRespelled(have, want) }):
		return 1, nil
	case isOtherKind && !t.isEquality() && versionSyntax.MatchString(have) && versionSyntax.MatchString(t.values[0]):
		return compareVersions(have, t.values[0]), nil
	case err != nil:
		return 0, err
	case t.numbers != nil && IsNumber(have):
		return order, t.checkNumber(have, order)
	case t.texts == nil || t.isEquality() || t.isVersion && versionSyntax.MatchString(have) || isAlike(have, t.values[0]):
		return order, nil
	case looseDate.MatchString(have):
		return 0, errLooseDate
	case order != compareRuns(have, t.values[0]):
		return 0, errDigits
	}
	return order, nil
}

// mayBeRespelled reports whether texts of different kinds may be one thing: true and 1, or a date and its count since 1970.
func mayBeRespelled(a, b string) bool {
	const shortestEpoch = 5 // digits, for days
	isSpellingOf := func(number, other string) bool {
		isEpoch := len(number) >= shortestEpoch && strings.Trim(number, "0123456789") == ""
		return (number == "0" || number == "1") && isTruth(other) || isEpoch && isDate(other)
	}
	return isSpellingOf(a, b) || isSpellingOf(b, a)
}

var (
	withFraction = regexp.MustCompile(`^\d+\.\d*[1-9]0*$`)
	likeHex      = regexp.MustCompile(`^[[:xdigit:]]+$`)
)

// checkNumber fails if a partition and a value, which are both numbers, could as well be versions, codes or dates.
func (t *TextTest) checkNumber(have string, order int) error {
	if t.isEquality() && order == 0 && slices.ContainsFunc(t.values, func(want string) bool { return mayBeNames(have, want) }) {
		return errZeros
	}
	if !t.isEquality() && order != 0 && mayBeVersions(have, t.values[0]) && order != compareVersions(have, t.values[0]) {
		return errVersions
	}
	moment, isDate := dates.Parse(have)
	if !isDate || t.dates == nil {
		return nil
	}
	for _, want := range t.dates.moments {
		isJustAYear := min(moment.Precision, want.Precision) == dates.Year && moment.Time.Year() == want.Time.Year() // 2000 may be any number
		if max(moment.Precision, want.Precision) < dates.Day || isJustAYear || moment.Precision == want.Precision {
			continue
		}
		asDates, err := newDateKeys([]dates.Moment{want}).compare(moment, t.Admits)
		if err != nil || asDates != order && (!t.isEquality() || asDates == 0) {
			return errBareDates
		}
	}
	return nil
}

// mayBeVersions goes by a zero at the end, which a number seldom has and a version often: 1.10 and 1.9.
func mayBeVersions(a, b string) bool {
	return len(a) != len(b) && (strings.HasSuffix(a, "0") || strings.HasSuffix(b, "0")) && withFraction.MatchString(a) && withFraction.MatchString(b)
}

// mayBeNames holds for equal numbers that could be two versions, such as 1.1 and
// 1.10, or two hexadecimal codes, such as 0e1 and 000.
func mayBeNames(a, b string) bool {
	_, fractionOfA, _ := strings.Cut(a, ".")
	_, fractionOfB, _ := strings.Cut(b, ".")
	areVersions := fractionOfA != fractionOfB && withFraction.MatchString(a) && withFraction.MatchString(b)
	areCodes := len(a) == len(b) && strings.ContainsAny(a+b, "eE") && likeHex.MatchString(a) && likeHex.MatchString(b)
	if !areVersions && !areCodes {
		return false
	}
	keyOfA, _ := AppendNumber(nil, a)
	keyOfB, _ := AppendNumber(nil, b)
	return slices.Equal(keyOfA, keyOfB)
}
