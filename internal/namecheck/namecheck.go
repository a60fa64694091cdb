// Package namecheck looks at the columns of some objects while a read is planned, so that a mistyped name fails
// before the first record. It has three stages, each of which passes the objects on in their order:
//
//	Search    Is each name in a condition a partition of some path, or a column of some object?
//	Compare   Do the headers of the first few objects agree?
//	Survey    Does some object have each of the fields that other objects may lack?
//
// O stands for the root package's Object.
package namecheck

import "context"

// maxLooks objects are looked into at once.
const maxLooks = 32

// An Object is what the stages need to know of an object.
type Object struct {
	URL       string
	Size      int64
	Where     string // the JSON of the condition on its rows, or ""
	IsInTable bool
}

// A Schema is what an object's format says of its columns, as far as the object's name tells.
type Schema struct{ HasColumns, HasOptional, IsCompared bool }

// A Checker has the stages of one listing.
type Checker[O any] struct {
	// Describe tells of an object, and Make returns an object with another URL or condition.
	Describe func(O) Object
	Make     func(like O, url, where string) O
	SchemaOf func(O) Schema

	// Lacks looks into an object, as the root package's Schema.Lacks says. isThorough lets it read all the records.
	Lacks func(ctx context.Context, o O, tested []string, isThorough bool) (map[string]error, error)

	// Locate gives an error the place of an object.
	Locate func(url string, err error) error
	// LeftOut counts an object that a condition has ruled out.
	LeftOut func()

	Hold Hold
	// IsBegun says that an earlier run has accepted the names.
	IsBegun bool
}
