package hive

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
)

var (
	conditionSyntax = regexp.MustCompile(`^\s*([^=!<>]*[^=!<>\s])\s*(==?|!=|<>|<=|>=|<|>)(.*)$`)
	valueSyntax     = regexp.MustCompile(`^\s*(?:'([^']*)'|"([^"]*)"|([^,'"=<>]*[^,'"=<>\s]))\s*(,|$)`)
)

// A Condition is a test of one partition, such as day>=7 or region=eu,us.
type Condition struct {
	Key      string
	text     string
	operator operator
	values   []value
}

// ParseCondition reports false if the text is malformed.
func ParseCondition(text string) (Condition, bool) {
	m := conditionSyntax.FindStringSubmatch(text)
	if m == nil {
		return Condition{}, false
	}
	synonyms := map[string]string{"==": "=", "<>": "!="}
	c := Condition{Key: m[1], text: text, operator: operator(cmp.Or(synonyms[m[2]], m[2]))}
	for rest, more := m[3], true; more; {
		m = valueSyntax.FindStringSubmatch(rest)
		if m == nil {
			return Condition{}, false
		}
		v := parse(m[1] + m[2] + m[3])
		v.isQuoted = m[3] == ""
		c.values = append(c.values, v)
		rest, more = rest[len(m[0]):], m[4] == ","
	}
	return c, c.operator.isEquality() || len(c.values) == 1
}

// Operator returns the operator, in its usual spelling.
func (c Condition) Operator() string { return string(c.operator) }

// Values returns the values, without their quotes.
func (c Condition) Values() (texts []string) {
	for _, v := range c.values {
		texts = append(texts, v.text)
	}
	return texts
}

// An operator is =, !=, <, <=, > or >=.
type operator string

func (o operator) isEquality() bool { return o == "=" || o == "!=" }

func (o operator) admits(order int) bool {
	return order < 0 && o[0] == '<' || order > 0 && o[0] == '>' || order == 0 && o[len(o)-1] == '='
}

// MetBy tests a partition that has the condition's key. It fails where the answer
// would be a guess.
func (c Condition) MetBy(p Partition) (bool, error) {
	if p.Null {
		return c.operator == "=" && c.spells(null), nil
	}
	if c.operator.isEquality() && c.spells(p.Value) {
		return c.operator == "=", nil
	}
	have := parse(p.Value)
	if have.isNullWord() && slices.ContainsFunc(c.values, value.isTyped) {
		return false, nil
	}
	var doubt error
	for _, want := range c.values {
		order, why := compare(have, want, c.operator)
		switch {
		case why != nil:
			doubt = fmt.Errorf("the condition %q cannot be applied to %q: %w", c.text, p.Value, why)
		case !c.operator.isEquality():
			return c.operator.admits(order), nil
		case order == 0:
			return c.operator == "=", nil
		}
	}
	return c.operator == "!=" && doubt == nil, doubt
}

func (c Condition) spells(text string) bool {
	return slices.ContainsFunc(c.values, func(v value) bool { return v.text == text })
}
