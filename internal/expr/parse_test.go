package expr

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"day=7": "day=7", " K == 007 ": "K=007", "region=eu, us": "region=eu,us", "city=New York": "city='New York'", `k="7"`: "k='7'", "k<>'it''s'": "k!='it''s'",
		"first name>=M": `"first name">=M`, "`a``b`.\"c d\".e=1": "\"a`b.c d.e\"=1", "cs(Host)=a": `"cs(Host)"=a`, "made in=China": `"made in"=China`,
		"looks like = x": `"looks like"=x`, "like>5": "like>5", "not = 1": "not=1", "notes=1": "notes=1", "city=Made in China": "city='Made in China'",
		"state=OR,IN or state=AND": "state=OR,IN or state=AND", "(city=Paris (TX))": "city='Paris (TX)'", "a=or-else": "a=or-else", "a=50%": "a='50%'", "k=''": "k=''",
		"a=1 OR b=2 And NOT c=3": "a=1 or (b=2 and not c=3)", "not(a=1 or b=2)and(c=3)": "not (a=1 or b=2) and c=3", "a='x'or\nb='y'": "a=x or b=y",
		"a NOT IN(1,'x')": "a!=1,x", "a in (7, '007')": "a=7,'007'", "a not between 1 and 2 and b is not null": "not (a>=1 and a<=2) and not b is null",
		"a like 'x\\_%'": `a like 'x\\_%'`, "a like '!%!!' ESCAPE '!'": `a like '\%!'`, "d < DATE '2026-03-01'": "d<2026-03-01", "d=2026-03-01 10:00": "d='2026-03-01 10:00'",
	} {
		if c, err := Parse(text); err != nil || c.String() != want || !IsWellFormed(c) {
			t.Errorf("%s: got %v, %v; want %s", text, c, err, want)
		}
	}
}

func TestADoubtfulSpellingShowsTheRightOne(t *testing.T) {
	for text, right := range map[string]string{
		"coupon=null": "coupon IS NULL", "a in (1, NULL)": "a IS NULL", "first name != not null": `"first name" IS NOT NULL`, "dt=2026-03-*": "dt LIKE '2026-03-%'", "c=C-%": "c LIKE 'C-%'", "a=(1,2)": "a IN (1, 2)",
	} {
		_, err := Parse(text)
		if _, errOfRight := Parse(right); !strings.Contains(fmt.Sprint(err), right) || errOfRight != nil {
			t.Errorf("%s: got %v, and then %v", text, err, errOfRight)
		}
	}
	for text, says := range map[string]string{
		"": "name is missing", "=1": "name is missing", "not": "name is missing", "city=Lyon or": "must follow OR", "a>1 and ": "must follow AND", "city=Lyon not": "'Lyon not'",
		"country=Trinidad and Tobago": `part of the value "Trinidad"`, "a=1 b is null": "join conditions", "a=1 && b=2": "join conditions", "a='x' b=1": "join conditions",
		"city=Lyon code like C1": "not one value", "n=5;": "not one value", "n=5 limit 3": "not one value", "ts>now()": "not one value", "city=‘Lyon’": "not one value",
		"a='x": "quote is never closed", "name=O'Neil": "'O''Neil'", "(a=1": "never closed", "a=1)": "follows a complete", "a in (1": "never closed", "a in ()": "value is missing",
		"a between 1": "two values", "a is true": "an operator must follow", "a like 'x!' escape '!'": "ends with its escape", "a>1,5": "one value", "a=>1": "not one value",
		strings.Repeat("(", 1_000_000): "nested more than",
	} {
		if _, err := Parse(text); !strings.Contains(fmt.Sprint(err), says) {
			t.Errorf("%.50s: got %v", text, err)
		}
	}
}

func TestQuotesOnAWordMakeNoOtherCondition(t *testing.T) {
	bare, _ := Parse("city=Lyon,7")
	if quoted, err := Parse("city in ('Lyon', 7)"); !reflect.DeepEqual(quoted, bare) {
		t.Errorf("got %#v, %v", quoted, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("not (a like 'x%' or b between 1 and 2) and \"c\".d in (7, '007')")
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := Parse(text); err == nil && !IsWellFormed(c) {
			t.Errorf("got %#v", c)
		}
	})
}
