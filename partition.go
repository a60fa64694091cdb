package inputformat

import (
	"cmp"
	"fmt"
	"iter"
	"math/big"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// hiveNull is the value that Hive writes for a partition that is null.
const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// A Partition is a directory named key=value, decoded as Hive encodes it.
type Partition struct {
	Key, Value string
	Null       bool // and then Value is empty
}

// Partitions returns the partitions in the object's URL, outermost first.
func (o Object) Partitions() []Partition { return slices.Collect(partitions(o.URL)) }

func partitions(url string) iter.Seq[Partition] {
	return func(yield func(Partition) bool) {
		for dir := range strings.SplitSeq(url[:max(0, strings.LastIndexByte(url, '/'))], "/") {
			key, value, ok := strings.Cut(dir, "=")
			if !ok || key == "" {
				continue
			}
			p := Partition{Key: unescape(key), Null: value == hiveNull}
			if !p.Null {
				p.Value = unescape(value)
			}
			if !yield(p) {
				return
			}
		}
	}
}

var escapeSequence = regexp.MustCompile(`%[[:xdigit:]]{2}`)

// unescape leaves plus signs and stray percent signs alone, as Hive does.
func unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	return escapeSequence.ReplaceAllStringFunc(s, func(sequence string) string {
		b, _ := url.PathUnescape(sequence) // it is well formed
		return b
	})
}

func findPartition(url, key string) (Partition, bool) {
	for p := range partitions(url) {
		if strings.EqualFold(p.Key, key) {
			return p, true
		}
	}
	return Partition{}, false
}

var (
	conditionSyntax = regexp.MustCompile(`^\s*([^=!<>]*[^=!<>\s])\s*(==?|!=|<>|<=|>=|<|>)(.*)$`)
	valueSyntax     = regexp.MustCompile(`^\s*(?:'([^']*)'|"([^"]*)"|([^,'"=<>]*[^,'"=<>\s]))\s*(,|$)`)
	numberSyntax    = regexp.MustCompile(`^[-+]?\d+(\.\d+)?$`)
)

// Where accepts the objects in partitions that meet a condition, and prunes the
// other partitions unlisted. A condition is a key, an operator and a value:
//
//	day=7   day!=7   dt>=2026-03-01   region=eu,us   city='Washington, DC'
//
// A list goes with = or !=. Two numbers compare as numbers, and anything else as
// text. A null partition meets only =__HIVE_DEFAULT_PARTITION__. Letter case
// does not matter in the key. If no path has the key, the listing fails.
func Where(condition string) Filter {
	key, meets, ok := parseCondition(condition)
	if !ok {
		return Filter{err: fmt.Errorf("partition filter %q: want one key, one of = != < <= > >=, and a value; = and != take a list too", condition)}
	}
	return Filter{
		keys: []string{key},
		object: func(o Object, _ string) bool {
			p, found := findPartition(o.URL, key)
			return found && meets(p)
		},
		dir: func(url, _ string) visit {
			switch p, found := findPartition(url, key); {
			case !found:
				return visitEach
			case meets(p):
				return visitAll
			}
			return visitNone
		},
	}
}

func parseCondition(condition string) (key string, meets func(Partition) bool, ok bool) {
	m := conditionSyntax.FindStringSubmatch(condition)
	if m == nil {
		return "", nil, false
	}
	key, operator, rest := m[1], m[2], m[3]
	var values []string
	for more := true; more; {
		if m = valueSyntax.FindStringSubmatch(rest); m == nil {
			return "", nil, false
		}
		values, rest, more = append(values, m[1]+m[2]+m[3]), rest[len(m[0]):], m[4] == ","
	}
	isEqual, isUnequal := operator == "=" || operator == "==", operator == "!=" || operator == "<>"
	return key, func(p Partition) bool {
		switch {
		case p.Null:
			return isEqual && slices.Contains(values, hiveNull)
		case isEqual || isUnequal:
			return isEqual == slices.ContainsFunc(values, func(value string) bool { return compareValues(p.Value, value) == 0 })
		}
		return strings.ContainsRune(operator, rune("<=>"[1+compareValues(p.Value, values[0])]))
	}, isEqual || isUnequal || len(values) == 1
}

func compareValues(a, b string) int {
	if !numberSyntax.MatchString(a) || !numberSyntax.MatchString(b) {
		return cmp.Compare(a, b)
	}
	x, _ := new(big.Rat).SetString(a)
	y, _ := new(big.Rat).SetString(b)
	return x.Cmp(y)
}

// keyWatch finds out if a filter asks for a partition that no path has.
type keyWatch struct {
	unseen []string
	// example is the object that lacks the fewest keys. If it lacks one that has
	// been seen, it is a stray, and the others may lie in what was pruned.
	example string
	lacks   int
	all     []string
}

func newKeyWatch(keys []string) keyWatch { return keyWatch{unseen: slices.Clone(keys), all: keys} }

func (w *keyWatch) dir(url string) { w.unseen = dropKeysOf(url, w.unseen) }

func (w *keyWatch) object(url string) {
	if w.dir(url); len(w.unseen) > 0 {
		if lacks := len(dropKeysOf(url, slices.Clone(w.all))); w.example == "" || lacks < w.lacks {
			w.example, w.lacks = url, lacks
		}
	}
}

func dropKeysOf(url string, keys []string) []string {
	return slices.DeleteFunc(keys, func(key string) bool {
		_, found := findPartition(url, key)
		return found
	})
}

func (w *keyWatch) missing() error {
	if len(w.unseen) == 0 || w.lacks != len(w.unseen) {
		return nil
	}
	return fmt.Errorf("no path has a partition called %q; one of them is %q", w.unseen[0], w.example)
}
