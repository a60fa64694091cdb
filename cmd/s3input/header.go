package main

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/textio"
)

// A header is the columns of the rows so far. Names that differ in letter case
// are one column, until some row has both.
type header struct {
	names  []string
	places map[string]int // by each spelling

	last       []string // the names of the last row that was arranged, which the next mostly shares
	lastPlaces []int
}

// maxFolded is how many columns a new name is compared with.
const maxFolded = 1000

// learn adds the columns that some rows bring.
func (h *header) learn(rows []tabular.Row) {
	if h.places == nil {
		h.places = map[string]int{}
	}
	h.last = nil
	for i, row := range rows {
		if i > 0 && slices.Equal(row.Names, rows[i-1].Names) {
			continue
		}
		for _, name := range row.Names {
			if _, isKnown := h.places[name]; !isKnown {
				h.place(name)
			}
		}
		if len(h.places) > len(h.names) {
			h.separate(row.Names)
		}
	}
}

func (h *header) place(name string) {
	isAlike := func(other string) bool { return strings.EqualFold(strings.TrimSpace(other), strings.TrimSpace(name)) }
	if i := slices.IndexFunc(h.names[:min(len(h.names), maxFolded)], isAlike); i >= 0 {
		h.places[name] = i
	} else {
		h.add(name)
	}
}

func (h *header) add(name string) {
	h.places[name], h.names = len(h.names), append(h.names, name)
}

// separate gives a column of its own to each spelling that meets another in a row.
func (h *header) separate(names []string) {
	holders := make(map[int]string, len(names))
	for _, name := range names {
		i := h.places[name]
		holder, isTaken := holders[i]
		switch {
		case !isTaken || holder == name:
			holders[i] = name
		case name == h.names[i]:
			h.add(holder)
			holders[i] = name
		default:
			h.add(name)
		}
	}
}

// arrange puts a row's values under the first columns. It leaves a missing value nil.
func (h *header) arrange(row tabular.Row, cells []any) {
	if !slices.Equal(row.Names, h.last) {
		h.last, h.lastPlaces = row.Names, h.lastPlaces[:0]
		for _, name := range row.Names {
			h.lastPlaces = append(h.lastPlaces, h.places[name])
		}
	}
	clear(cells)
	for i, value := range row.Values {
		if place := h.lastPlaces[i]; place < len(cells) {
			cells[place] = value
		}
	}
}

// cellText returns a value as a cell shows it: a string without quotes, and any other value as JSON.
func cellText(value any) (text string, isNull bool) {
	switch v := value.(type) {
	case nil:
		return "null", true
	case string:
		return validText(v), false
	case []byte:
		return validText(string(v)), false
	case json.RawMessage:
		if v[0] == '"' {
			return gjson.ParseBytes(v).Str, false
		}
		isNull = v[0] == 'n'
	}
	return tabular.Text(value), isNull
}

// validText writes each byte that is not UTF-8 as \xNN, as the JSON output does.
func validText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	return gjson.ParseBytes(textio.AppendJSONString(nil, text)).Str
}
