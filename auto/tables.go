package auto

import (
	"context"
	"fmt"
	"iter"
	"regexp"
	"strings"

	"github.com/inputformat/inputformat"
)

// Other tools also end names in .metadata.json, so that alone is no sign.
var icebergMetadata = regexp.MustCompile(`(/metadata/[^/]+|/(v\d+|\d+-[-[:xdigit:]]+)(\.gz)?)\.metadata\.json(\.gz)?$`)

// tables returns [inputformat.Layout.Tables] for a path.
func (f Format[T]) tables(url string) map[string]inputformat.Table {
	switch {
	case f.Delta == nil && f.Iceberg == nil:
	case strings.HasSuffix(url, "/"):
		return map[string]inputformat.Table{"_delta_log/": f.table(Delta, "Delta"), "metadata/": f.table(Iceberg, "Iceberg")}
	case f.Assume == "" && strings.Contains(url, ".metadata.json") && icebergMetadata.MatchString(url):
		return map[string]inputformat.Table{"": f.table(Iceberg, "Iceberg")}
	}
	return nil
}

// table returns one that refuses, if the field for its kind is nil.
func (f Format[T]) table(kind Kind, field string) inputformat.Table {
	if format := f.For(kind); format != nil {
		return format.Layout(inputformat.Object{}, nil).Table
	}
	return func(context.Context, inputformat.TableRequest) iter.Seq2[inputformat.Object, error] {
		return func(yield func(inputformat.Object, error) bool) {
			err := fmt.Errorf("%w: this is a table of %s, for which there is no format", inputformat.ErrUnsupported, field)
			yield(inputformat.Object{}, inputformat.Advise(err,
				inputformat.Remedy{When: "to read it with package " + string(kind), Field: field},
				inputformat.Remedy{When: "to read the files as they lie, with any deleted rows", Field: "Raw"}))
		}
	}
}
