package auto

import (
	"context"
	"fmt"
	"iter"
	"regexp"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

// Other tools also end names in .metadata.json, so that alone is no sign.
var icebergMetadata = regexp.MustCompile(`(/metadata/[^/]+|/(v\d+|\d+-[-[:xdigit:]]+)(\.gz)?)\.metadata\.json(\.gz)?$`)

// table returns [inputformat.Layout.Table] for a path.
func (f Format[T]) table(url string) tabular.Table {
	switch {
	case f.Delta == nil && f.Iceberg == nil:
	case strings.HasSuffix(url, "/"):
		return tabular.Table{List: f.list, Markers: []string{deltaMarker, "metadata/"}}
	case f.Assume == "" && strings.Contains(url, ".metadata.json") && icebergMetadata.MatchString(url):
		return tabular.Table{List: f.list, Markers: []string{""}}
	}
	return tabular.Table{}
}

const deltaMarker = "_delta_log/"

// list refuses a table if the field for its kind is nil.
func (f Format[T]) list(ctx context.Context, req tabular.TableRequest) iter.Seq2[inputformat.Object, error] {
	kind, field := Iceberg, "Iceberg"
	if req.Marker == deltaMarker {
		kind, field = Delta, "Delta"
	}
	if format := f.For(kind); format != nil {
		return format.Layout(inputformat.Object{}, nil).Table.List(ctx, req)
	}
	return func(yield func(inputformat.Object, error) bool) {
		err := fmt.Errorf("%w: this is a table of %s, for which there is no format", inputformat.ErrUnsupported, field)
		yield(inputformat.Object{}, inputformat.Advise(err,
			inputformat.Remedy{When: "to read it with package " + string(kind), Field: field},
			inputformat.Remedy{When: "to read the files as they lie, with any deleted rows", Field: "Raw"}))
	}
}
