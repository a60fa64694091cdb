package table

import (
	"context"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// maxInline is the most bytes of a schema, or of one file's deletes, that a split carries.
// Escaped, both together stay within half of a message.
const maxInline = 12 << 10

// shared is the Shared of a TablePart.
type shared struct {
	*Schema
	Reference string `json:"reference,omitempty"`
}

// list is the List of a [tabular.Table], for a query.
func (f Files) list(ctx context.Context, req tabular.TableRequest, q tabular.Query) iter.Seq2[inputformat.Object, error] {
	return func(yield func(inputformat.Object, error) bool) {
		snapshot, err := f.Snapshot(ctx, Lake{req.Store, req.Memory}, req.URL)
		var filter *Filter
		if err == nil {
			filter, err = f.filterFor(snapshot.Schema, inputformat.Selection(req.Where), q)
		}
		if err != nil {
			yield(inputformat.Object{}, err)
			return
		}
		if !req.IsNew(snapshot.Name) {
			return
		}
		if snapshot.Place != (Place{}) {
			req.Chose(snapshot.Place.Snapshot, snapshot.IsNamed)
		}
		grows := req.Since != nil && snapshot.Place != Place{}
		if grows {
			if err := snapshot.keepToGrowth(req.Since); err != nil {
				yield(inputformat.Object{}, err)
				return
			}
		}
		for l, err := range f.objects(ctx, snapshot, filter, req) {
			if l.after != nil && err == nil {
				req.Listed(JSON(snapshot.Place.at(*l.after)))
			}
			if !yield(l.Object, err) || err != nil {
				return
			}
		}
		if grows {
			req.Listed(JSON(snapshot.Place))
		}
	}
}

// filterFor also refuses a query that no reader could answer, even if the table has no file.
func (f Files) filterFor(schema *Schema, where inputformat.Selection, q tabular.Query) (*Filter, error) {
	request, err := q.Request(inputformat.Object{Where: where, Table: tabular.TablePart{Format: f.Name}}, columnsOf(schema.Fields))
	if err != nil {
		return nil, err
	}
	return newFilter(schema, request.Predicate), checkReadable(schema.Fields, request)
}

// objects yields those of a snapshot, or else only an error.
func (f Files) objects(ctx context.Context, snapshot *Snapshot, filter *Filter, req tabular.TableRequest) iter.Seq2[listed, error] {
	return func(yield func(listed, error) bool) {
		part := tabular.TablePart{Format: f.Name, Shared: JSON(shared{Schema: snapshot.Schema})}
		if len(part.Shared) > maxInline {
			part.Shared = JSON(shared{Reference: snapshot.Reference})
		}
		objects := func(leftOut func()) iter.Seq2[listed, error] {
			filter.LeftOut = leftOut
			return objectsOf(snapshot.Files(ctx, filter), part)
		}
		held, isAll, err := holdAll(objects(req.LeftOut), req.Memory/8)
		switch {
		case err != nil:
			yield(listed{}, err)
		case !isAll:
			objects(func() {})(yield)
		}
		// Files that share deletes are read together, so that those are loaded once.
		appended := slices.IndexFunc(held, func(l listed) bool { return l.after != nil })
		if appended < 0 {
			appended = len(held)
		}
		slices.SortStableFunc(held[:appended], func(a, b listed) int { return strings.Compare(a.group, b.group) })
		for i := range held {
			if !yield(held[i], nil) {
				return
			}
			held[i] = listed{}
		}
	}
}

// listed is an object, with the Group and After of its file.
type listed struct {
	inputformat.Object
	group string
	after *int64
}

// holdAll goes through all of a table's objects, so that any fault in its metadata comes before the
// first row. It returns them if they fit some bytes. Otherwise they have to be listed again.
func holdAll(objects iter.Seq2[listed, error], room int64) (held []listed, isAll bool, _ error) {
	const perObject = 224
	for o, err := range objects {
		if err != nil {
			return nil, false, err
		}
		room -= perObject + int64(len(o.URL)+len(o.Table.Own)+len(o.group))
		held = append(held, o)
		if room < 0 {
			held = nil
		}
	}
	return held, room >= 0, nil
}

func objectsOf(files iter.Seq2[File, error], part tabular.TablePart) iter.Seq2[listed, error] {
	return func(yield func(listed, error) bool) {
		for file, err := range files {
			o := file.Object
			o.ETag, o.Table = inputformat.AnyETag, part
			o.Table.Own = file.own()
			if !yield(listed{o, file.Group, file.After}, err) || err != nil {
				return
			}
		}
	}
}

// IsReferenced reports whether the file's deletes are too large for a split.
func (file File) IsReferenced() bool {
	const leastEntry = 32
	file.Reference = ""
	return file.Deletes != nil && (leastEntry*file.Deletes.count() > maxInline || len(JSON(file)) > maxInline)
}

// own returns the Own of a TablePart: with either the deletes or their reference.
func (file File) own() string {
	switch {
	case file.IsReferenced():
		file.Deletes, file.HasPositions = nil, file.Deletes.hasPositions()
	case file.Deletes == nil && file.Values == nil && file.Rows == 0 && file.Format == Parquet:
		return ""
	default:
		file.Reference = ""
	}
	return JSON(file)
}

// JSON returns a value as a split carries it.
func JSON(v any) string {
	text, _ := json.Marshal(v) // strings and numbers cannot fail
	return string(text)
}
