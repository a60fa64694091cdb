package state

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/expr"
	"github.com/inputformat/inputformat/internal/tablehook"
)

const (
	// A state has the lowest version that is enough for it. Version 2 has a condition that a reader
	// of version 1 would misread, or could not read the rests of. Version 3 is that of a shard, or of changes. From version 3
	// on, a field that the reader does not know is a need, so the reader refuses the state.
	plainVersion, conditionsVersion, version = 1, 2, 3
	maxHead                                  = 64 << 20
)

// Contents are all of a state but the entries.
type Contents struct {
	// Value is the user's.
	Value  json.RawMessage `json:"value,omitempty"`
	Source Source          `json:"source"`
	// Rests has a split for each object that is partly read.
	Rests []inputformat.Split `json:"rests,omitempty"`
	// Tables go by their roots.
	Tables map[string]tablehook.Position `json:"tables,omitempty"`
}

// A Source is what the records were read from, and how.
type Source struct {
	Paths   []string `json:"paths"`
	Raw     bool     `json:"raw,omitempty"`
	Formats []Sample `json:"formats,omitempty"`
	Shard   Shard    `json:"shard,omitzero"`
	// HasFiles says that objects outside tables were read, and Directories below which of the paths.
	HasFiles    bool     `json:"files,omitempty"`
	Directories []string `json:"directories,omitempty"`
	// HasChanges says that a table's changes were read, whose entries stand for parts of files.
	HasChanges bool `json:"changes,omitempty"`
	// Notes are the format's, on the objects that were read.
	Notes inputformat.Notes `json:"notes,omitempty"`
	// Conditions are those that have chosen among the rows of some object.
	Conditions []inputformat.Condition `json:"conditions,omitempty"`
	// KnowsQuotes is false in a state from before conditions said which values were quoted.
	KnowsQuotes bool `json:"quotes,omitempty"`
}

// A Shard is the share of each object that a state's entries stand for. It is zero for whole objects.
type Shard struct {
	Index     int   `json:"index"`
	Count     int   `json:"count"`
	SplitSize int64 `json:"splitSize"`
}

// A Sample is an object that was read, with the settings that its name led to.
type Sample struct {
	URL      string `json:"url"`
	Table    string `json:"table,omitempty"`
	Settings string `json:"settings"`
}

type head struct {
	Serial int64 `json:"serial"`
	// ID is random. By it a run knows its own write, and no two heads have one ETag.
	ID string `json:"id"`
	Contents
	Parts  []part  `json:"parts,omitempty"`
	Recent Entries `json:"recent,omitempty"`
}

type envelope struct {
	Version int             `json:"incremental"`
	SHA256  string          `json:"sha256"`
	State   json.RawMessage `json:"state"`
}

func (h *head) encode() ([]byte, error) {
	state, err := json.Marshal(h)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(envelope{h.version(), sum(state), state})
	if len(data) >= maxHead {
		return nil, fmt.Errorf("%w: the value takes %d bytes, and a state holds %d", inputformat.ErrTooLarge, len(h.Value), maxHead)
	}
	return append(data, '\n'), err
}

func (h *head) version() int {
	if h.Source.Shard != (Shard{}) || h.Source.HasChanges {
		return version
	}
	// Quotes make a difference only for data that has no types, which a reader of version 1 refuses to test.
	hasQuotes := func(rest inputformat.Split) bool {
		return slices.ContainsFunc(rest.Ranges, func(r inputformat.Range) bool {
			c, _ := r.Where.Condition() // a range without one has no quotes
			return expr.HasQuotes(c)
		})
	}
	if slices.ContainsFunc(h.Source.Conditions, expr.HasNewOperator) || slices.ContainsFunc(h.Rests, hasQuotes) {
		return conditionsVersion
	}
	return plainVersion
}

var errNoState = errors.New("this is not the state of an incremental job, or it is cut short; name a place where nothing is, to start from the beginning")

func (h *head) decode(data []byte) error {
	var e envelope
	var state bytes.Buffer
	err := json.Unmarshal(data, &e)
	switch {
	case e.Version > version:
		return fmt.Errorf("the state has version %d, and this release reads versions up to %d", e.Version, version)
	case err != nil || e.Version < 1 || json.Compact(&state, e.State) != nil:
		return errNoState
	case sum(state.Bytes()) != e.SHA256:
		return damaged("its checksum does not match")
	}
	if err := json.Unmarshal(state.Bytes(), h); err != nil {
		return damaged(err.Error())
	}
	if e.Version < version {
		return nil
	}
	strict := json.NewDecoder(&state)
	strict.DisallowUnknownFields()
	if err := strict.Decode(new(head)); err != nil {
		return fmt.Errorf("the state needs a later release than this one: %w", err)
	}
	return nil
}

func damaged(how string) error {
	return fmt.Errorf("%w: the state is damaged: %s", inputformat.ErrCorrupt, how)
}

func sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }
