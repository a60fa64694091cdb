package listing

// A Filter narrows a listing. Its functions may be nil. They get rel, the path
// below the input's last literal directory.
type Filter[O any] struct {
	Object func(o O, rel string) bool
	Dir    func(url, rel string) Visit
	Keys   []string // of partitions, which some path must have
}

// A Visit is how a filter wants a directory listed. Greater values are pickier.
type Visit int

// Listing all at once takes the fewest requests, and a subdirectory at a time
// lets some be pruned.
const (
	VisitAll Visit = iota
	VisitEach
	VisitNone
)

// Accepts is the verdict on an object whose directories have been visited.
func (f Filter[O]) Accepts(o O, rel string) bool { return f.Object == nil || f.Object(o, rel) }

// Visit is the verdict on a directory.
func (f Filter[O]) Visit(url, rel string) Visit {
	if f.Dir == nil {
		return VisitAll
	}
	return f.Dir(url, rel)
}

// PrunesAbove reports whether one of the directories in rel, which ends url, is pruned.
func (f Filter[O]) PrunesAbove(url, rel string) bool {
	for i := range len(rel) {
		if rel[i] == '/' && f.Visit(url[:len(url)-len(rel)+i+1], rel[:i+1]) == VisitNone {
			return true
		}
	}
	return false
}
