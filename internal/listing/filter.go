package listing

// A Filter narrows a listing. Its functions may be nil. They get rel, the path
// below the input's last literal directory.
type Filter[O any] struct {
	// Object is the verdict on an object whose directories have been visited, and may
	// annotate it. An error says that there is no telling.
	Object func(o *O, rel string) (bool, error)
	Dir    func(url, rel string) Visit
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

// accepts leaves out what the filter cannot tell about, and keeps the first such
// error, which ends the listing.
func (l *Listing[O]) accepts(e *Entry[O], rel string) bool {
	if l.Filter.Object == nil {
		return true
	}
	ok, err := l.Filter.Object(&e.Object, rel)
	if err != nil && l.undecided == nil {
		l.undecided = l.Locate(e.URL, err)
	}
	return ok && err == nil
}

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
