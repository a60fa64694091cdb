package main

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/inputformat/inputformat/tabular"
)

// size is a flag for a number of bytes, with or without a unit.
type size struct {
	value *int64
	least int64
}

func (size) Type() string   { return "SIZE" }
func (size) String() string { return "" }

func (s size) Set(text string) error {
	n, err := strconv.ParseUint(text, 10, 63) // exact, where humanize goes by floats
	if err != nil {
		n, err = humanize.ParseBytes(text)
	}
	if err != nil || n > math.MaxInt64 {
		return errors.New("write a size such as 4096 or 64MiB")
	}
	if int64(n) < s.least {
		return fmt.Errorf("the least is %s", humanize.IBytes(uint64(s.least)))
	}
	*s.value = int64(n)
	return nil
}

// count is a flag for a whole number.
type count struct {
	value *int64
	least int64
}

func (count) Type() string   { return "N" }
func (count) String() string { return "" }

func (c count) Set(text string) (err error) {
	*c.value, err = strconv.ParseInt(text, 10, 64)
	if err != nil || *c.value < c.least {
		return fmt.Errorf("write a whole number from %d up", c.least)
	}
	return nil
}

// moment is a flag for a date, a time or an age.
type moment struct{ time.Time }

func (*moment) Type() string   { return "TIME" }
func (*moment) String() string { return "" }

func (m *moment) Set(text string) error {
	if age, err := time.ParseDuration(text); err == nil {
		m.Time = time.Now().Add(-age)
		return nil
	}
	if tabular.Assign(reflect.ValueOf(&m.Time).Elem(), text) == nil {
		return nil
	}
	return errors.New("write 2026-03-01, 2026-03-01T12:00:00Z or an age such as 36h")
}

// choice is a flag for one of some words.
type choice struct {
	value *string
	words []string
}

func (c choice) Type() string   { return strings.Join(c.words, "|") }
func (c choice) String() string { return *c.value }

func (c choice) Set(text string) error {
	*c.value = strings.ToLower(text)
	if !slices.Contains(c.words, *c.value) {
		return fmt.Errorf("choose from %s", strings.Join(c.words, ", "))
	}
	return nil
}

// character is a flag for one byte, which may be written as in a Go string.
type character struct {
	value     *byte
	mayBeNone bool
}

func (character) Type() string   { return "CHAR" }
func (character) String() string { return "" }

func (c character) Set(text string) error {
	if text == "" && c.mayBeNone {
		*c.value = 0
		return nil
	}
	if unquoted, err := strconv.Unquote(`"` + text + `"`); err == nil {
		text = unquoted
	}
	if len(text) != 1 || text[0] == 0 || text[0] >= utf8.RuneSelf || text == "\n" || text == "\r" {
		return errors.New(`write one ASCII character, such as ';', '\t' or '\x01'`)
	}
	*c.value = text[0]
	return nil
}
