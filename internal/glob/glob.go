// Package glob matches patterns against a path one name at a time, so that a
// listing can ask at each directory what may still match below it.
//
// A pattern holds *, ?, [a-z], [!a-z], {a,b} and **. A backslash makes the
// next character literal.
//
// All patterns share one tree whose edges are names, so a thousand literal names
// cost a lookup and no more:
//
//	logs/{a,b}.gz   logs/**/*.txt       ○─ logs ─○─ a.gz ─●
//	                                             ├─ b.gz ─●
//	                                             └─ ** ─↺─ *.txt ─●
package glob

import (
	"path"
	"slices"
	"strings"
)

// node is a place between two names in some of the patterns.
type node struct {
	literals map[string]*node
	wild     map[segment]*node
	deep     *node // what follows a **, which may stand for no name

	loops    bool // a ** leads here, so any directory leads here again
	endsFile bool // a file whose name leads here matches
	endsDir  bool // and so does a directory
}

func (n *node) hasEdges() bool { return len(n.literals)+len(n.wild) > 0 }

// follow returns the node after some segments, and makes what is missing.
func (n *node) follow(segments ...segment) *node {
	for _, g := range segments {
		switch {
		case g.isDeep() && n.deep == nil:
			n.deep = &node{loops: true}
			n = n.deep
		case g.isDeep():
			n = n.deep
		case g.pattern == "":
			n = child(&n.literals, g.prefix)
		default:
			n = child(&n.wild, g)
		}
	}
	return n
}

func child[K comparable](edges *map[K]*node, key K) *node {
	if *edges == nil {
		*edges = map[K]*node{}
	}
	if (*edges)[key] == nil {
		(*edges)[key] = &node{}
	}
	return (*edges)[key]
}

// State is what is left of the patterns inside some directory. The zero State
// matches nothing. States are immutable.
type State struct {
	nodes   []*node // that something may follow
	reached bool
}

// Compile returns the state of the patterns at the root. A directory that
// matches stands for the files in it and, if recursive, for all below them.
func Compile(recursive bool, patterns ...string) (State, error) {
	inside := []segment{{pattern: "*"}}
	if recursive {
		inside = []segment{{pattern: "**"}, {pattern: "*"}}
	}
	root := &node{}
	for _, pattern := range patterns {
		alternatives, err := expandBraces(pattern)
		if err != nil {
			return State{}, err
		}
		for _, alternative := range alternatives {
			names, isDirOnly := strings.CutSuffix(alternative, "/")
			segments, err := parse(names)
			if err != nil {
				return State{}, err
			}
			end := root.follow(segments...)
			end.endsDir, end.endsFile = true, end.endsFile || !isDirOnly
			end.follow(inside...).endsFile = true
		}
	}
	var s State
	s.add(root)
	return s, nil
}

func (s *State) add(n *node) {
	for ; n != nil; n = n.deep {
		s.reached = s.reached || n.endsDir
		if n.loops && slices.Contains(s.nodes, n) { // only ** can lead to a node by two ways
			return
		}
		if n.loops || n.hasEdges() {
			s.nodes = append(s.nodes, n)
		}
	}
}

// after yields the nodes that a name leads to. A hidden name is matched only by
// a segment that spells out its first character.
func (s State) after(name string, hidden bool, yield func(*node)) {
	for _, n := range s.nodes {
		if n.loops && !hidden {
			yield(n)
		}
		if next := n.literals[name]; next != nil {
			yield(next)
		}
		for g, next := range n.wild {
			if g.match(name, hidden) {
				yield(next)
			}
		}
	}
}

// Enter returns the state inside the subdirectory name.
func (s State) Enter(name string, hidden bool) State {
	inside := State{reached: s.reached}
	s.after(name, hidden, inside.add)
	return inside
}

// Match reports whether the file name in this directory matches.
func (s State) Match(name string, hidden bool) (matches bool) {
	s.after(name, hidden, func(n *node) { matches = matches || n.endsFile })
	return matches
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
func (s State) Dead() bool { return len(s.nodes) == 0 }

// Reached reports that this directory, or one above it, matched.
func (s State) Reached() bool { return s.reached }

var star = segment{pattern: "*"}

// Open reports that a match may lie in any subdirectory, at any depth.
func (s State) Open() bool {
	return slices.ContainsFunc(s.nodes, func(n *node) bool {
		return n.loops || n.wild[star] != nil && n.wild[star].deep != nil
	})
}

// Selective reports that some pattern tells this directory's entries apart by
// name, other than at every depth.
func (s State) Selective() bool {
	return slices.ContainsFunc(s.nodes, func(n *node) bool {
		next := n.wild[star]
		passesAllOn := len(n.literals)+len(n.wild) == 1 && next != nil && !next.endsFile && !next.hasEdges()
		return !n.loops && !passesAllOn
	})
}

// Prefixes returns sorted, disjoint prefixes that cover every name that can
// match here. One that ends in a slash is a subdirectory to enter unlisted.
func (s State) Prefixes() []string {
	var all []string
	for _, n := range s.nodes {
		if n.loops {
			return []string{""}
		}
		for name, next := range n.literals {
			if !next.endsFile {
				name += "/"
			}
			all = append(all, name)
		}
		for g := range n.wild {
			all = append(all, g.prefix)
		}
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

// match is for a segment with a wildcard.
func (g segment) match(name string, hidden bool) bool {
	switch {
	case hidden && g.prefix == "", !strings.HasPrefix(name, g.prefix):
		return false
	case g == star:
		return true
	}
	matched, _ := path.Match(g.pattern, name) // parse has checked the syntax
	return matched
}

// Anywhere is Compile for a filter. A glob without a slash matches a name at any depth, and one that matches a directory matches all in it.
func Anywhere(globs []string) (State, error) {
	patterns := make([]string, len(globs))
	for i, g := range globs {
		patterns[i] = strings.TrimPrefix(g, "/")
		if !strings.Contains(strings.TrimSuffix(g, "/"), "/") {
			patterns[i] = "**/" + g
		}
	}
	return Compile(true, patterns...)
}

// MatchPath reports whether a file's path below the state matches.
func (s State) MatchPath(path string) bool {
	dir, name := s.EnterPath(path)
	return dir.Match(name, false)
}
