package main

import "github.com/inputformat/inputformat/internal/bind"

// A header is the columns of the rows so far. Names that differ in letter case
// are one column, until some row has both.
type header struct {
	names  []string
	places map[string]int // by each spelling
}

// maxFolded is how many columns a new name is compared with.
const maxFolded = 1000

// learn adds the columns that some rows bring.
func (h *header) learn(rows []fields) {
	if h.places == nil {
		h.places = map[string]int{}
	}
	for _, row := range rows {
		for _, f := range row {
			if _, isKnown := h.places[f.name]; !isKnown {
				h.place(f.name)
			}
		}
		if len(h.places) > len(h.names) {
			h.separate(row)
		}
	}
}

func (h *header) place(name string) {
	if i := bind.Find(h.names[:min(len(h.names), maxFolded)], name); i >= 0 {
		h.places[name] = i
	} else {
		h.add(name)
	}
}

func (h *header) add(name string) {
	h.places[name], h.names = len(h.names), append(h.names, name)
}

// separate gives a column of its own to each spelling that meets another in a row.
func (h *header) separate(row fields) {
	holders := make(map[int]string, len(row))
	for _, f := range row {
		i := h.places[f.name]
		holder, isTaken := holders[i]
		switch {
		case !isTaken || holder == f.name:
			holders[i] = f.name
		case f.name == h.names[i]:
			h.add(holder)
			holders[i] = f.name
		default:
			h.add(f.name)
		}
	}
}

// arrange puts a row's values under the first columns. It leaves a missing one null.
func (h *header) arrange(row fields, cells fields) {
	for i := range cells {
		cells[i].value = null
	}
	for _, f := range row {
		if i := h.places[f.name]; i < len(cells) {
			cells[i] = f
		}
	}
}
