package main

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// notedTables are the tables that a listing has met. The listing knows more of a table's columns than
// a split does, such as the width of an integer, and it also knows the columns of a table with no rows.
type notedTables struct {
	mu     sync.Mutex
	tables []notedTable
}

type notedTable struct {
	url     string
	version int64
	columns tabular.Schema
}

func (n *notedTables) add(t notedTable) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.tables = append(n.tables, t)
}

func (n *notedTables) all() []notedTable {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.tables)
}

// notedFiles is a kind of table that notes each table that it lists.
type notedFiles struct {
	tabular.Files
	noted *notedTables
}

func (f notedFiles) Layout(o inputformat.Object, q tabular.Query) inputformat.Layout {
	layout := f.Files.Layout(o, q)
	layout.Table.List = func(ctx context.Context, req tabular.TableRequest) iter.Seq2[inputformat.Object, error] {
		query, chose := &notingQuery{Query: q}, req.Chose
		req.Chose = func(version int64, isNamed bool) {
			f.noted.add(notedTable{req.URL, version, query.columns})
			chose(version, isNamed)
		}
		return f.Files.Layout(o, query).Table.List(ctx, req)
	}
	return layout
}

// A notingQuery keeps the schema that a table's listing binds it to.
type notingQuery struct {
	tabular.Query
	columns tabular.Schema
}

func (q *notingQuery) Request(o inputformat.Object, columns tabular.Schema) (tabular.Request, error) {
	q.columns = columns
	return q.Query.Request(o, columns)
}
