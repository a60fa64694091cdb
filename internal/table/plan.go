package table

import (
	"context"
	"encoding/json"
	"errors"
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
	return emitted(func(emit func(inputformat.Object) error) error {
		return f.adviseRestart(f.emitObjects(ctx, req, q, emit), req)
	})
}

var errUnwanted = errors.New("no more is wanted")

// emitted yields what walk emits, and then walk's error. walk must return any error of emit.
func emitted[T any](walk func(emit func(T) error) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := walk(func(item T) error {
			if !yield(item, nil) {
				return errUnwanted
			}
			return nil
		})
		if err != nil && !errors.Is(err, errUnwanted) {
			yield(*new(T), err)
		}
	}
}

func (f Files) emitObjects(ctx context.Context, req tabular.TableRequest, q tabular.Query, emit func(inputformat.Object) error) error {
	snapshot, err := f.Snapshot(ctx, Lake{req.Store, req.Memory}, req.URL)
	if err != nil {
		return err
	}
	filter, err := f.filterFor(snapshot.Schema, inputformat.Selection(req.Where), q)
	if err != nil || !req.IsNew(snapshot.Name) {
		return err
	}
	if snapshot.Place == (Place{}) {
		return f.checkAfterNothing()
	}
	req.Chose(snapshot.Place.Snapshot, snapshot.IsNamed)
	snapshot.Place.ForChanges = f.AreChanges
	if !f.AreChanges {
		snapshot.Place.Schema, snapshot.Place.Oldest = 0, 0
	}
	from, err := f.startOf(ctx, snapshot, filter, req)
	if err != nil {
		return err
	}
	listed := func(id int64) {
		if req.Listed != nil {
			req.Listed(JSON(snapshot.Place.at(id)))
		}
	}
	for l, err := range f.objects(ctx, snapshot, from, filter, req) {
		if err != nil {
			return err
		}
		if l.after != nil {
			listed(*l.after)
		}
		if err := emit(l.Object); err != nil {
			return err
		}
	}
	listed(snapshot.Place.Snapshot)
	return nil
}

// filterFor also refuses a query that no reader could answer, even if the table has no file.
func (f Files) filterFor(schema *Schema, where inputformat.Selection, q tabular.Query) (*Filter, error) {
	fields, err := f.fieldsOf(schema)
	if err != nil {
		return nil, err
	}
	request, err := q.Request(inputformat.Object{Where: where, Table: tabular.TablePart{Format: f.Name}}, columnsOf(fields))
	if err != nil {
		return nil, err
	}
	return newFilter(schema, request), checkReadable(fields, request)
}

// objects yields those that lead from a start to a snapshot, or else only an error.
func (f Files) objects(ctx context.Context, snapshot *Snapshot, from start, filter *Filter, req tabular.TableRequest) iter.Seq2[listed, error] {
	return func(yield func(listed, error) bool) {
		part := tabular.TablePart{Format: f.Name, Shared: JSON(shared{Schema: snapshot.Schema})}
		if len(part.Shared) > maxInline {
			part.Shared = JSON(shared{Reference: snapshot.Reference})
		}
		files := snapshot.growth(ctx, filter, from)
		checked := files
		if f.AreChanges {
			files = snapshot.changes(ctx, filter, from)
			checked = checkPresent(ctx, req, snapshot, files)
		}
		filter.LeftOut = req.LeftOut
		held, isAll, err := holdAll(objectsOf(checked, part), req.Memory/8)
		switch {
		case err != nil:
			yield(listed{}, err)
		case !isAll:
			filter.LeftOut = func() {}
			objectsOf(files, part)(yield)
		}
		sortByGroup(held)
		for i := range held {
			if !yield(held[i], nil) {
				return
			}
			held[i] = listed{}
		}
	}
}

// sortByGroup brings together the files that share deletes, so that those are loaded once. Commits stay in their order.
func sortByGroup(files []listed) {
	for len(files) > 0 {
		n := 1
		for n < len(files) && files[n].Table.Change == files[0].Table.Change && (files[n].after == nil) == (files[0].after == nil) {
			n++
		}
		slices.SortStableFunc(files[:n], func(a, b listed) int { return strings.Compare(a.group, b.group) })
		files = files[n:]
	}
}

// listed is an object, with the Group and After of its file.
type listed struct {
	inputformat.Object
	group string
	after *int64
}

// holdAll goes through all of a table's objects, so that any fault in the metadata is reported before the first
// split. It returns the objects if they fit in room bytes. An eighth of the default budget holds about 70,000. If
// they do not fit, the caller has to read the metadata a second time, and cannot sort the files by their deletes.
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
			o.Table.Own, o.Table.Change, o.Table.Need = file.own(), file.Change.name(), file.need()
			if !yield(listed{o, file.Group, file.After}, err) || err != nil {
				return
			}
		}
	}
}

// need returns "orc" if the file or any of its deletes is in ORC, so that a release which cannot read ORC refuses the split.
func (file File) need() string {
	isORC := func(f DeleteFile) bool { return f.Format == ORC }
	hasORC := func(c *Common) bool { return slices.ContainsFunc(c.Files, isORC) }
	if d := file.Deletes; file.Format == ORC || d != nil && (slices.ContainsFunc(d.Positions, isORC) || slices.ContainsFunc(d.Common, hasORC)) {
		return string(ORC)
	}
	return ""
}

// IsReferenced reports whether the file's deletes are too large for a split.
func (file File) IsReferenced() bool {
	const leastEntry = 32
	file.Reference, file.Change = "", nil
	return file.Deletes != nil && (leastEntry*file.Deletes.count() > maxInline || len(JSON(file)) > maxInline)
}

// own returns the Own of a TablePart: with either the deletes or their reference.
func (file File) own() string {
	if file.Deletes == nil && file.Values == nil && file.Rows == 0 && file.Format == Parquet && file.Change == nil {
		return ""
	}
	if file.Change != nil && file.Change.Only != nil {
		other := file
		other.Deleted, file.Change = *file.Change.Only, new(*file.Change)
		file.Change.Only = new(other.carried(other.IsReferenced()))
	}
	file.Deleted = file.carried(file.IsReferenced())
	return JSON(file)
}

// JSON returns a value as a split carries it.
func JSON(v any) string {
	text, _ := json.Marshal(v) // strings and numbers cannot fail
	return string(text)
}
