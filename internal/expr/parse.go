package expr

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// maxDepth bounds the parentheses and NOTs around a comparison.
const maxDepth = 200

// Parse reads a condition in SQL:
//
//	condition  = term {OR term}
//	term       = factor {AND factor}
//	factor     = NOT factor | "(" condition ")" | comparison
//	comparison = name operator value {"," value} | name IS [NOT] NULL | name [NOT] IN "(" value {"," value} ")" |
//	             name [NOT] BETWEEN value AND value | name [NOT] LIKE value [ESCAPE value]
//
// Unlike in SQL, a name or a value needs no quotes for its spaces: in "city=New York and n>1",
// the first value runs up to the AND.
func Parse(text string) (Condition, error) {
	p := parser{rest: text}
	c := p.joined(Or)
	if !p.isAtEnd() {
		p.failf("%.40q follows a complete condition; join conditions with AND or OR", strings.TrimSpace(p.rest))
	}
	if p.err != nil {
		return Condition{}, fmt.Errorf("condition %.200q: %w", text, p.err)
	}
	return c, nil
}

// A parser takes parts off the start of a text. At the first error it drops the rest, so all loops end.
type parser struct {
	rest     string
	depth    int
	lastBare string // the last value, unless that had quotes
	err      error
}

func (p *parser) failf(format string, args ...any) {
	if p.err == nil {
		p.rest, p.err = "", fmt.Errorf(format, args...)
	}
}

func (p *parser) skipSpace() { p.rest = strings.TrimLeftFunc(p.rest, unicode.IsSpace) }

func (p *parser) isAtEnd() bool { return strings.TrimLeftFunc(p.rest, unicode.IsSpace) == "" }

// take removes what a pattern matches after any space, and returns the pattern's groups, or nil.
func (p *parser) take(pattern *regexp.Regexp) []string {
	p.skipSpace()
	match := pattern.FindStringSubmatch(p.rest)
	if match != nil {
		p.rest = p.rest[len(match[0]):]
	}
	return match
}

func (p *parser) takeSign(sign string) (found bool) {
	p.skipSpace()
	p.rest, found = strings.CutPrefix(p.rest, sign)
	return found
}

func (p *parser) takeKeyword(keyword string) bool {
	p.skipSpace()
	if !startsWithKeyword(p.rest, keyword) {
		return false
	}
	p.rest = p.rest[len(keyword):]
	return true
}

// startsWithKeyword tells the keyword OR from the start of a word such as "or-else".
func startsWithKeyword(text, keyword string) bool {
	n := len(keyword)
	return len(text) >= n && strings.EqualFold(text[:n], keyword) && (len(text) == n || strings.IndexByte(" \t\r\n()'\"`", text[n]) >= 0)
}

// joined reads terms with OR between them, or factors with AND between them.
func (p *parser) joined(operator string) Condition {
	var terms []Condition
	for len(terms) == 0 || p.takeKeyword(operator) {
		if len(terms) > 0 && p.isAtEnd() {
			p.failf("a condition must follow %s; if that word is part of a value, put the value in single quotes", strings.ToUpper(operator))
		}
		if operator == Or {
			terms = append(terms, p.joined(And))
		} else {
			terms = append(terms, p.factor())
		}
	}
	return Join(operator, terms...)
}

func (p *parser) factor() Condition {
	p.depth++
	defer func() { p.depth-- }()
	if p.depth > maxDepth {
		p.failf("it is nested more than %d deep", maxDepth)
	}
	isColumnCalledNot := columnCalledNot.MatchString(p.rest)
	switch {
	case !isColumnCalledNot && p.takeKeyword(Not):
		return Negate(p.factor())
	case p.takeSign("("):
		c := p.joined(Or)
		if !p.takeSign(")") {
			p.failf("a parenthesis is never closed")
		}
		return c
	}
	return p.comparison()
}

var (
	columnCalledNot = regexp.MustCompile(`(?i)^\s*not\s*[=!<>]`)
	sign            = regexp.MustCompile(`^(==?|!=|<>|<=|>=|<|>)`)
	nullTest        = regexp.MustCompile(`(?i)^is\s+(not\s+)?null\b`)
	wordOperator    = regexp.MustCompile(`(?i)^(not\s+)?(in\s*\(|between\b|like\b)`)
	// An operator in words ends a name, unless a sign shows that the word belongs to the name: "looks like=x".
	endOfName  = regexp.MustCompile(`(?i)[=!<>"\x60]|\s(is\s+(not\s+)?null\b|(not\s+)?(in\s*\(|(between|like)(\s*['"]|\s+[^\s=!<>]))|(and|or)(\s|$))`)
	quotedName = regexp.MustCompile("^(?:\"((?:[^\"]|\"\")+)\"|`((?:[^`]|``)+)`)")
)

func (p *parser) comparison() Condition {
	column := p.name()
	if match := p.take(nullTest); match != nil {
		return negateIf(match[1] != "", Condition{Operator: IsNull, Column: column})
	}
	if match := p.take(sign); match != nil {
		operator := cmp.Or(map[string]string{"==": "=", "<>": "!="}[match[1]], match[1])
		return p.comparisonBy(column, operator)
	}
	match := p.take(wordOperator)
	if match == nil {
		p.failf("an operator must follow %.40q: one of = != < <= > >=, IN (…), BETWEEN, LIKE and IS NULL%s", column, p.adviceToQuote())
		return Condition{}
	}
	isNegated := match[1] != ""
	switch strings.ToLower(match[2]) {
	case "like":
		return negateIf(isNegated, p.like(column))
	case "between":
		return negateIf(isNegated, p.between(column))
	}
	list := p.values(column)
	if !p.takeSign(")") {
		p.failf("the list after IN is never closed")
	}
	if isNegated {
		return OneOf(column, "!=", list)
	}
	return OneOf(column, "=", list)
}

func negateIf(isNegated bool, c Condition) Condition {
	if isNegated {
		return Negate(c)
	}
	return c
}

// adviceToQuote is for a text such as "country=Trinidad and Tobago".
func (p *parser) adviceToQuote() string {
	if p.lastBare == "" {
		return ""
	}
	return fmt.Sprintf("; if it is part of the value %.40q, put the whole value in single quotes", p.lastBare)
}

// name reads a column's name or path, whose parts may be quoted: "addr"."zip code".
func (p *parser) name() (name string) {
	for name == "" || strings.HasSuffix(name, ".") || strings.HasPrefix(p.rest, ".") {
		part := p.partOfName()
		if part == "" {
			break
		}
		name += part
	}
	if name == "" {
		p.failf("a column's name is missing")
	}
	return name
}

func (p *parser) partOfName() string {
	if match := p.take(quotedName); match != nil {
		quote := match[0][:1]
		return strings.ReplaceAll(match[1]+match[2], quote+quote, quote)
	}
	length := len(p.rest)
	if end := endOfName.FindStringIndex(p.rest); end != nil {
		length = end[0]
	}
	part := strings.TrimSpace(p.rest[:length])
	p.rest = p.rest[length:]
	return part
}

func (p *parser) comparisonBy(column, operator string) Condition {
	list := p.values(column)
	if isEquality(operator) {
		return OneOf(column, operator, list)
	}
	if len(list) > 1 {
		p.failf("%s takes one value; write a number with a point, and put text with a comma in single quotes", operator)
	}
	return Compare(column, operator, list[0])
}

func (p *parser) between(column string) Condition {
	least := p.value(column)
	if !p.takeKeyword(And) {
		p.failf("BETWEEN takes two values, with AND between them")
	}
	return Between(column, least, p.value(column))
}

func (p *parser) like(column string) Condition {
	pattern, escape := p.value(column).Text, ""
	if p.takeKeyword("escape") {
		escape = p.value(column).Text
	}
	c, err := NewLike(column, pattern, escape)
	if err != nil {
		p.failf("%w", err)
	}
	return c
}

func (p *parser) values(column string) (list []Value) {
	for len(list) == 0 || p.takeSign(",") {
		list = append(list, p.value(column))
	}
	return list
}

var (
	quotedValue = regexp.MustCompile(`^((?i:date|timestamp|time)\s*)?(?:'((?:[^']|'')*)'|"((?:[^"]|"")*)")`)
	bareNull    = regexp.MustCompile(`(?i)^(not\s+)?null$`)
	// These are signs of SQL in a bare value: "Lyon code is null", "Lyon not", "5 limit 3", "5;", "upper(city)", and a word processor's quotes.
	straySQL = regexp.MustCompile(`(?i)\s(is\s+(not\s+)?null|in\s*\(|(i?like|between)\s|limit\s+\d+$|(not|in|is|like|between)$)|;$|^\w+\(.*\)$|^[‘“]`)
	// A % after a digit or within a value is likelier to be a percentage or an escape.
	wildcard = regexp.MustCompile(`\*|^%\D|^%\d?$|[^\d\s]%$`)
)

func (p *parser) value(column string) Value {
	match := p.take(quotedValue)
	if match == nil {
		p.lastBare = p.bareValue()
		if err := checkBare(quoteIf(false, column, `"`), p.lastBare); err != nil {
			p.failf("%w", err)
		}
		return Value{Text: p.lastBare}
	}
	typeName, quote := match[1], match[0][len(match[1]):][:1]
	text := strings.ReplaceAll(match[2]+match[3], quote+quote, quote)
	p.lastBare = ""
	return Value{Text: text, IsQuoted: typeName == "" && text != HiveNull} // DATE '2026-03-01' is a date, as if it were bare
}

// bareValue runs up to a comma, a parenthesis that it has not opened, or AND or OR. Its first
// word is never a keyword, so that "state=OR" finds Oregon.
func (p *parser) bareValue() string {
	end, open := 0, 0
	for ; end < len(p.rest) && p.rest[end] != ',' && (p.rest[end] != ')' || open > 0); end++ {
		next := p.rest[end+1:]
		if p.rest[end] <= ' ' && (startsWithKeyword(next, And) || startsWithKeyword(next, Or)) {
			break
		}
		switch p.rest[end] {
		case '(':
			open++
		case ')':
			open--
		}
	}
	text := strings.TrimSpace(p.rest[:end])
	p.rest = p.rest[end:]
	return text
}

// checkBare refuses a value without quotes that is likely to mean something other than its text.
func checkBare(column, text string) error {
	quoted := quoteIf(true, text, "'")
	switch {
	case text == "":
		return errors.New("a value is missing; write '' for the empty text")
	case text[0] == '\'' || text[0] == '"':
		return errors.New("a quote is never closed")
	case bareNull.MatchString(text):
		return fmt.Errorf("nothing is equal to null; write %s IS NULL or %s IS NOT NULL, or %s for the text", column, column, quoted)
	case text[0] == '(':
		return fmt.Errorf("write a list as %s IN (1, 2), and put text that starts with a parenthesis in single quotes", column)
	case strings.ContainsAny(text, `'"=<>`), straySQL.MatchString(text):
		return fmt.Errorf("%.60q is not one value; join conditions with AND or OR, or write %.60s for the text", text, quoted)
	case wildcard.MatchString(text):
		return fmt.Errorf("a wildcard works only with LIKE; write %s LIKE %.60s for a pattern, or %.60s for the text", column, strings.ReplaceAll(quoted, "*", "%"), quoted)
	}
	return nil
}
