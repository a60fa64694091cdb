// Package glob matches patterns against a path one name at a time, so that a
// listing can ask at each directory what may still match below it.
//
// A pattern holds *, ?, [a-z], [!a-z], {a,b} and **. A backslash makes the
// next character literal.
package glob

import (
	"path"
	"slices"
	"strings"
)

// State is what is left of a pattern inside some directory. The zero State
// matches nothing. States are immutable.
type State struct {
	rests   []rest
	reached bool
}

// rest is the unmatched tail of one alternative.
type rest struct {
	segments []segment
	implied  int // how many of the last segments stand for "and all inside it"
}

// Compile returns the state of the patterns at the root. A directory that
// matches stands for the files in it and, if recursive, for all below them.
func Compile(recursive bool, patterns ...string) (State, error) {
	inside := []segment{{pattern: "*"}}
	if recursive {
		inside = []segment{{pattern: "**"}, {pattern: "*"}}
	}
	var s State
	for _, pattern := range patterns {
		alternatives, err := expandBraces(pattern)
		if err != nil {
			return State{}, err
		}
		for _, alternative := range alternatives {
			segments, err := parse(strings.TrimSuffix(alternative, "/"))
			if err != nil {
				return State{}, err
			}
			if !strings.HasSuffix(alternative, "/") {
				s.add(rest{segments: segments})
			}
			s.add(rest{slices.Concat(segments, inside), len(inside)})
		}
	}
	return s, nil
}

func (s *State) add(r rest) {
	s.reached = s.reached || r.implied > 0 && len(r.segments) <= r.implied
	if len(r.segments) == 0 {
		return
	}
	if r.segments[0].isDeep() {
		// Only ** can lead to the same rest by two ways.
		if slices.ContainsFunc(s.rests, func(o rest) bool { return &o.segments[0] == &r.segments[0] }) {
			return
		}
		s.add(rest{r.segments[1:], r.implied})
	}
	s.rests = append(s.rests, r)
}

// Enter returns the state inside the subdirectory name. A hidden name is
// matched only by a segment that spells out its first character.
func (s State) Enter(name string, hidden bool) State {
	next := State{reached: s.reached}
	for _, r := range s.rests {
		switch first := r.segments[0]; {
		case !first.match(name, hidden):
		case first.isDeep():
			next.add(r)
		default:
			next.add(rest{r.segments[1:], r.implied})
		}
	}
	return next
}

// Match reports whether the file name in this directory matches.
func (s State) Match(name string, hidden bool) bool {
	return slices.ContainsFunc(s.rests, func(r rest) bool {
		return len(r.segments) == 1 && r.segments[0].match(name, hidden)
	})
}

// EnterPath is Enter for each directory of a relative path. It also returns
// what follows the last slash.
func (s State) EnterPath(rel string) (State, string) {
	for {
		name, below, isDir := strings.Cut(rel, "/")
		if !isDir {
			return s, name
		}
		s, rel = s.Enter(name, false), below
	}
}

// Dead reports that nothing in or below this directory can match.
func (s State) Dead() bool { return len(s.rests) == 0 }

// Reached reports that this directory, or one above it, matched.
func (s State) Reached() bool { return s.reached }

// Open reports that a match may lie in any subdirectory, at any depth.
func (s State) Open() bool { return slices.ContainsFunc(s.rests, rest.open) }

// Selective reports that some alternative tells subdirectories apart by name.
func (s State) Selective() bool {
	return slices.ContainsFunc(s.rests, func(r rest) bool {
		return !r.open() && !slices.ContainsFunc(s.rests, func(deep rest) bool {
			return deep.segments[0].isDeep() && len(deep.segments) > 1 && &deep.segments[1] == &r.segments[0]
		})
	})
}

func (r rest) open() bool {
	first := r.segments[0]
	return first.isDeep() || first.pattern == "*" && len(r.segments) > 1 && r.segments[1].isDeep()
}

// Prefixes returns sorted, disjoint prefixes that cover every name that can
// match here. One that ends in a slash is a subdirectory to enter unlisted.
func (s State) Prefixes() []string {
	var all []string
	for _, r := range s.rests {
		prefix := r.segments[0].prefix
		if r.segments[0].pattern == "" && len(r.segments) > 1 {
			prefix += "/"
		}
		all = append(all, prefix)
	}
	slices.Sort(all)
	var cover []string
	for _, prefix := range all {
		if len(cover) == 0 || !strings.HasPrefix(prefix, cover[len(cover)-1]) {
			cover = append(cover, prefix)
		}
	}
	return cover
}

// segment matches one name.
type segment struct {
	prefix  string // the literal text before any wildcard, unescaped
	pattern string // for path.Match; empty if the segment is all literal
}

func (g segment) isDeep() bool { return g.pattern == "**" }

func (g segment) match(name string, hidden bool) bool {
	switch {
	case g.pattern == "":
		return name == g.prefix
	case hidden && g.prefix == "":
		return false
	case g.pattern == "*" || g.isDeep():
		return true
	}
	matched, _ := path.Match(g.pattern, name) // parse has checked the syntax
	return matched
}
