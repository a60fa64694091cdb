package awslogs

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/internal/structs"
	"github.com/inputformat/inputformat/internal/untyped"
)

var errUnwanted = errors.New("the record does not meet the condition")

// lacking implements [inputformat.Schema.Lacks]. A field that the log is known to have is null where a line lacks it.
func (f lines[T]) lacking(src *inputformat.Source, tested []string) (map[string]error, error) {
	names, choice := slices.Sorted(maps.Keys(f.fields)), bind.Choice{Optional: f.Optional}
	unknown := slices.DeleteFunc(slices.Clone(tested), func(column string) bool { return bind.Find(names, column) >= 0 || placeOfAdded(column) >= 0 })
	if len(unknown) == 0 {
		return nil, nil
	}
	src.Start = 1 // so that the top is opened by itself
	g, err := f.log.grammar(func() (string, error) { return f.top(src, nil) })
	return bind.Lacking(unknown, func(column string) error {
		if h, hasHeader := g.(*headed); hasHeader && err == nil && bind.Find(h.names, column) >= 0 {
			return nil
		}
		return choice.Lacks(bind.Header{Columns: names}, column)
	}), err
}

// placeOfAdded returns the index of the cell that [schema.name] calls by a name such as field_31, or -1.
func placeOfAdded(name string) int {
	digits, isAdded := strings.CutPrefix(name, "field_")
	n, _ := strconv.Atoi(digits)
	if !isAdded || n < 1 {
		return -1
	}
	return n - 1
}

// A lineTest applies an object's condition to its lines. Each goroutine has its own.
type lineTest struct {
	filter *untyped.Filter // nil if there is no condition
	fields map[string]*field

	planned *schema
	columns []testedColumn // under that schema
	cells   []untyped.Cell
}

type testedColumn struct {
	place    int    // in a line, or -1
	timeUnit string // if the condition has a date, and the log spells its times in some other way
}

// check returns errUnwanted for a line that does not meet the condition.
func (t *lineTest) check(s *schema, line []string) error {
	if s != t.planned {
		t.plan(s)
	}
	t.cells = t.cells[:0]
	for _, c := range t.columns {
		t.cells = append(t.cells, c.cellIn(line))
	}
	return check(t.filter, t.cells)
}

func check(filter *untyped.Filter, cells []untyped.Cell) error {
	isMet, err := filter.Meets(cells)
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", inputformat.ErrUnsupported, err)
	case !isMet:
		return errUnwanted
	}
	return nil
}

func (t *lineTest) plan(s *schema) {
	t.planned, t.columns = s, nil
	for _, name := range t.filter.Columns {
		c := testedColumn{place: max(bind.Find(s.names, name), placeOfAdded(name))}
		if f := t.fields[strings.ToLower(name)]; f != nil && structs.IsTime(f.Type) && f.unit != "date" && f.unit != "clock" && t.filter.HasDate(name) {
			c.timeUnit = f.unit
		}
		t.columns = append(t.columns, c)
	}
}

func (c testedColumn) cellIn(line []string) untyped.Cell {
	if c.place < 0 || c.place >= len(line) || line[c.place] == null {
		return untyped.Cell{Kind: untyped.Null}
	}
	cell := textCell(line[c.place])
	if c.timeUnit == "" {
		return cell
	}
	if t, err := parseTime(time.Time{}, line[c.place], c.timeUnit); err == nil {
		cell.Time = t.AppendFormat(nil, time.RFC3339Nano)
	}
	return cell
}

func textCell(text string) untyped.Cell {
	return untyped.Cell{Text: []byte(text), Kind: untyped.Text}
}

// eventColumns are the columns of a CloudWatch event. extractedFields has a field for each name in the subscription's pattern.
var eventColumns = []string{"owner", "logGroup", "logStream", "id", "message", "timestamp", "extractedFields"}

func isEventColumn(name string) bool {
	outer, _, _ := strings.Cut(name, ".")
	return bind.Find(eventColumns, name) >= 0 || strings.EqualFold(outer, "extractedFields")
}

// checkEvent returns errUnwanted for an event of CloudWatch that does not meet the condition. The filter may be nil.
func checkEvent[Event any](filter *untyped.Filter, m *message[Event], stored Event) error {
	if filter == nil {
		return nil
	}
	e, isDecoded := any(stored).(*event)
	if !isDecoded && json.Unmarshal(any(stored).(json.RawMessage), &e) != nil {
		return errNoMessage
	}
	texts, cells := []string{m.Owner, m.LogGroup, m.LogStream, e.ID, e.Message}, make([]untyped.Cell, len(filter.Columns))
	for i, name := range filter.Columns {
		place := bind.Find(eventColumns, name)
		switch {
		case place >= 0 && place < len(texts):
			cells[i] = textCell(texts[place])
		case place == len(texts):
			at := time.UnixMilli(e.Timestamp).UTC().AppendFormat(nil, time.RFC3339Nano)
			cells[i] = untyped.Cell{Text: strconv.AppendInt(nil, e.Timestamp, 10), Kind: untyped.Typed, Time: at}
		case place > len(texts) && e.ExtractedFields != nil:
			cells[i].Kind = untyped.Nested
		case place < 0 && isEventColumn(name):
			cells[i] = extractedCell(e.ExtractedFields, name[len("extractedFields."):])
		}
	}
	return check(filter, cells)
}

func extractedCell(fields map[string]string, name string) untyped.Cell {
	names := slices.Sorted(maps.Keys(fields))
	if i := bind.Find(names, name); i >= 0 {
		return textCell(fields[names[i]])
	}
	return untyped.Cell{Kind: untyped.Null}
}
