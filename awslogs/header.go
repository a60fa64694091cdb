package awslogs

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// headed is the grammar of a log whose top names its fields, in either of two ways:
//
//	#Version: 1.0
//	#Fields: date time sc-status        version account-id srcaddr
type headed struct {
	schema
	known     map[string]*field
	separator string // of the header's names
	whose     string
}

var (
	directive     = regexp.MustCompile(`^#(?i:(Fields)|Version|Software|Date|Start-Date|End-Date|Remark):`)
	errOtherNames = errors.New("a second header names other fields than the first; read the files that were joined here one by one")
)

func newHeaded[T any](whose string, top func() (string, error)) (grammar, error) {
	h := &headed{known: fieldsOf[T](), whose: whose}
	text, err := top()
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		names, separator, isRecord := h.namesIn(line)
		if isRecord || names != nil {
			h.names, h.separator = names, separator
			break
		}
	}
	return h, err
}

// namesIn returns nil unless the line is a header.
func (h *headed) namesIn(line string) (names []string, separator string, isRecord bool) {
	match := directive.FindStringSubmatch(line)
	if match != nil && match[1] == "" || strings.TrimSpace(line) == "" {
		return nil, "", false
	}
	if match != nil {
		line = line[len(match[0]):]
	}
	separator = " "
	if i := strings.IndexAny(strings.TrimSpace(line), "\t,;"); i >= 0 {
		separator = strings.TrimSpace(line)[i : i+1]
	}
	names = strings.Fields(strings.ReplaceAll(line, separator, " "))
	if !h.areNames(names) {
		return nil, "", true
	}
	return names, separator, false
}

// areNames allows for those that AWS has added since. They hold no more digits than the others.
func (h *headed) areNames(words []string) bool {
	isKnown := func(word string) bool { return h.known[strings.ToLower(word)] != nil }
	return slices.ContainsFunc(words, isKnown) && !slices.ContainsFunc(words, func(word string) bool { return !isNameLike(word[0]) })
}

func isNameLike(first byte) bool { return 'a' <= first|0x20 && first|0x20 <= 'z' }

func (h *headed) isRecord(line []byte) (bool, error) {
	if line[0] != '#' && bytes.ContainsAny(line[:min(len(line), 64)], "0123456789") { // as nearly all records do, and no header
		return true, nil
	}
	names, _, isRecord := h.namesIn(string(line))
	if names != nil && !slices.EqualFunc(names, h.names, strings.EqualFold) {
		return false, errOtherNames
	}
	return isRecord, nil
}

func (h *headed) cut(line string, cells []string) (*schema, []string, error) {
	switch {
	case len(h.names) == 0 && strings.HasPrefix(line, "{"):
		return nil, cells, fmt.Errorf("this is JSON, and not %s in lines; read it as JSON", h.whose)
	case len(h.names) == 0:
		return nil, cells, fmt.Errorf("this is not %s, since no header names its fields", h.whose)
	}
	separator := h.separator
	if separator == " " && strings.Contains(line, "\t") { // as CloudFront has it
		separator = "\t"
	} else if separator == " " {
		line = strings.TrimSpace(line)
	}
	cells = slices.AppendSeq(cells, strings.SplitSeq(line, separator))
	switch {
	case len(cells) > 1 && strings.HasPrefix(cells[1], "TransitGateway") && !slices.Contains(h.names, "resource-type"):
		return nil, cells, errors.New("a record of a transit gateway lies among those of a VPC, whose header does not name its fields; deliver the two logs to different prefixes")
	case len(cells) != len(h.names):
		return nil, cells, fmt.Errorf("a line has %d fields, and the header names %d", len(cells), len(h.names))
	}
	return &h.schema, cells, tidy(cells)
}

// tidy trims cells, and refuses a line that has been through a spreadsheet.
func tidy(cells []string) error {
	var empty, quoted int
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		if cells[i] == "" {
			empty++
		} else if cells[i][0] == '"' {
			quoted++
		}
	}
	switch {
	case empty > 1 && empty >= len(cells)/2:
		return errors.New("many fields of a line are empty, where AWS writes a dash; it may be a title or a total")
	case quoted > 1 && quoted == len(cells):
		return errors.New("all fields of a line are in quotes, which AWS does not write; read it as CSV")
	}
	return nil
}
