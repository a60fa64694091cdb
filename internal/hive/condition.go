package hive

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

var (
	conditionSyntax = regexp.MustCompile(`^\s*([^=!<>]*[^=!<>\s])\s*(==?|!=|<>|<=|>=|<|>)(.*)$`)
	valueSyntax     = regexp.MustCompile(`^\s*(?:'([^']*)'|"([^"]*)"|([^,'"=<>]*[^,'"=<>\s]))\s*(,|$)`)
	numberSyntax    = regexp.MustCompile(`^[-+]?\d+(\.\d+)?$`)
)

// A Condition is a test of one partition, such as day>=7 or region=eu,us.
type Condition struct {
	Key      string
	operator string // =, !=, <, <=, > or >=
	values   []string
}

// ParseCondition reports false if the text is malformed.
func ParseCondition(text string) (Condition, bool) {
	m := conditionSyntax.FindStringSubmatch(text)
	if m == nil {
		return Condition{}, false
	}
	synonyms := map[string]string{"==": "=", "<>": "!="}
	c := Condition{Key: m[1], operator: cmp.Or(synonyms[m[2]], m[2])}
	for rest, more := m[3], true; more; {
		m = valueSyntax.FindStringSubmatch(rest)
		if m == nil {
			return Condition{}, false
		}
		c.values = append(c.values, m[1]+m[2]+m[3])
		rest, more = rest[len(m[0]):], m[4] == ","
	}
	takesList := c.operator == "=" || c.operator == "!="
	return c, takesList || len(c.values) == 1
}

// MetBy tests a partition that has the condition's key.
func (c Condition) MetBy(p Partition) bool {
	isEqual := func(value string) bool { return compare(p.Value, value) == 0 }
	switch {
	case p.Null:
		return c.operator == "=" && slices.Contains(c.values, null)
	case c.operator == "=":
		return slices.ContainsFunc(c.values, isEqual)
	case c.operator == "!=":
		return !slices.ContainsFunc(c.values, isEqual)
	}
	relation := "<=>"[1+compare(p.Value, c.values[0])]
	return strings.IndexByte(c.operator, relation) >= 0
}

func compare(a, b string) int {
	if !numberSyntax.MatchString(a) || !numberSyntax.MatchString(b) {
		return cmp.Compare(a, b)
	}
	x, _ := new(big.Rat).SetString(a)
	y, _ := new(big.Rat).SetString(b)
	return x.Cmp(y)
}
