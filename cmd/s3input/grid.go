package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"
	"golang.org/x/term"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/tabular"
)

const (
	gap = "  "
	// A column is not cut to less than narrowest. Those that do not fit then are left out.
	narrowest    = 10
	defaultWidth = 120
)

// widthOf returns how many characters a line may have.
func widthOf(out io.Writer) int {
	if file, ok := out.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width
		}
	}
	if width, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && width > 0 {
		return width
	}
	return defaultWidth
}

// A grid prints rows as a table for a terminal. Where later rows need other columns, it starts anew.
type grid struct {
	width int
	notes io.Writer

	header  header
	needs   []int // of each column so far
	widths  []int // of those that are shown
	hasTold bool  // of the others
}

func (g *grid) takes([]string) bool { return false }

func (g *grid) print(out *bufio.Writer, _ []byte, rows []tabular.Row) error {
	if len(rows) == 0 {
		return nil
	}
	g.measure(rows)
	if widths := fit(g.needs, g.width); !slices.Equal(widths, g.widths) {
		if g.widths != nil {
			_ = out.WriteByte('\n')
		}
		g.widths = widths
		g.printLine(out, func(i int) string { return g.header.names[i] })
		g.printLine(out, func(i int) string { return strings.Repeat("─", widths[i]) })
	}
	cells := make([]any, len(g.widths))
	for _, row := range rows {
		g.header.arrange(row, cells)
		g.printLine(out, func(i int) string { return shown(cells[i]) })
	}
	if hidden := g.header.names[len(g.widths):]; len(hidden) > 0 && !g.hasTold {
		g.hasTold = true
		_ = out.Flush() // the writer keeps the error
		fmt.Fprintf(g.notes, "s3input: %d more columns do not fit; choose some with --columns: %.1000s\n", len(hidden), inputformat.Printable(strings.Join(hidden, ", ")))
	}
	return nil
}

func shown(value any) string {
	text, _ := cellText(value)
	return text
}

func (g *grid) measure(rows []tabular.Row) {
	g.header.learn(rows)
	need := func(text string) int {
		_, width := clip(text, g.width)
		return max(width, 1)
	}
	for _, name := range g.header.names[len(g.needs):] {
		g.needs = append(g.needs, need(name))
	}
	cells := make([]any, min(len(g.needs), g.width))
	for _, row := range rows {
		g.header.arrange(row, cells)
		for i, cell := range cells {
			g.needs[i] = max(g.needs[i], need(shown(cell)))
		}
	}
}

// fit returns the widths of as many columns as a line has room for. It cuts the widest first.
func fit(needs []int, room int) (widths []int) {
	room += len(gap)
	for _, need := range needs {
		width := min(need, narrowest)
		if len(widths) == 0 {
			width = min(width, room-len(gap))
		} else if width+len(gap) > room {
			break
		}
		widths, room = append(widths, width), room-width-len(gap)
	}
	for before := -1; before != room; {
		before = room
		for i := range widths {
			if room > 0 && widths[i] < needs[i] {
				widths[i]++
				room--
			}
		}
	}
	return widths
}

func (g *grid) printLine(out *bufio.Writer, cell func(column int) string) {
	var line strings.Builder
	for i, room := range g.widths {
		text, width := clip(cell(i), room)
		line.WriteString(text + strings.Repeat(" ", room-width) + gap)
	}
	_, _ = out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
}

// clip makes a text safe to show, and cuts it to a width.
func clip(text string, room int) (_ string, width int) {
	const bytesPerColumn = 64 // more than any emoji has
	if len(text) > bytesPerColumn*room {
		text = strings.ToValidUTF8(text[:bytesPerColumn*room], "") + "…"
	}
	text = inputformat.Printable(text)
	end, widthAtEnd := 0, 0 // of what leaves room for the dots
	for letters := uniseg.NewGraphemes(text); letters.Next(); {
		width += letters.Width()
		switch {
		case width > room:
			return text[:end] + "…", widthAtEnd + 1
		case width < room:
			_, end = letters.Positions()
			widthAtEnd = width
		}
	}
	return text, width
}
