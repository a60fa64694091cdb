package text

import (
	"cmp"
	"io"
	"regexp"

	"github.com/inputformat/inputformat"
)

// A joiner makes one record of a line that matches [Lines.RecordStart] and the lines up to
// the next that does. The record has the anchor of its first line:
//
//	START ⏎ more ⏎ more ⏎ START ⏎ more ⏎
//	└─ range 1 ──┘└───── range 2 ──────┘
//	reads on to here ────┘└ passes over lines to here
type joiner struct {
	start *regexp.Regexp
	glue  string

	isAtTop  bool  // the next line is the object's first, which starts a record whatever it is
	ahead    piece // the first line of the next record
	hasAhead bool

	claim  *inputformat.Claim // for record
	record []byte
}

func (f Lines) newJoiner(src *inputformat.Source, isAtTop bool) *joiner {
	return &joiner{start: f.RecordStart, glue: cmp.Or(f.Delimiter, "\n"), isAtTop: isAtTop, claim: src.NewClaim()}
}

// next returns the next record that the range owns.
func (j *joiner) next(d *decoder) (piece, error) {
	if err := j.seek(d); err != nil {
		return j.ahead, err
	}
	record := j.ahead
	d.mark(record.offset)
	j.record, j.hasAhead = j.record[:0], false
	err := j.add(record.text, d.maxKept)
	for err == nil && d.anchor != never && record.length <= d.giveUp() {
		j.ahead, err = d.take(d.giveUp())
		j.hasAhead = err == nil && j.start.Match(j.ahead.text)
		if err != nil || j.hasAhead {
			break
		}
		record.length += int64(len(j.glue)) + j.ahead.length
		err = cmp.Or(j.add([]byte(j.glue), d.maxKept), j.add(j.ahead.text, d.maxKept))
	}
	if err == io.EOF {
		err = nil
	}
	record.text = j.record
	return record, err
}

// seek passes over the lines that continue a record of an earlier range.
func (j *joiner) seek(d *decoder) (err error) {
	for !j.hasAhead && d.anchor < d.end && err == nil {
		j.ahead, err = d.take(never)
		j.hasAhead, j.isAtTop = err == nil && (j.isAtTop || j.start.Match(j.ahead.text)), false
	}
	if err == nil && (!j.hasAhead || j.ahead.anchor >= d.end) {
		return io.EOF
	}
	return err
}

// add appends to the record, until that has limit bytes.
func (j *joiner) add(text []byte, limit int64) (err error) {
	text = text[:min(int64(len(text)), limit-int64(len(j.record)))]
	j.record, err = j.claim.Grow(j.record, int64(len(j.record)+len(text)), limit)
	if err == nil {
		j.record = append(j.record, text...)
	}
	return err
}
