package avro

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro/internal/values"
	"github.com/inputformat/inputformat/codec"
)

const (
	// firstWindow holds all of a usual block, so that its checksum is verified before its first record.
	firstWindow = 128 << 10
	// maxEmpty bounds the records of no bytes in a block, for which the file would show nothing but a number.
	maxEmpty = 1 << 24
)

// records decodes one block after another, through a window on its decompressed bytes. It
// belongs to one goroutine.
type records[T any] struct {
	*file
	plan    values.Plan[T]
	decode  values.Decode[T]
	several func() values.Decode[T] // which may be nil
	single  int64                   // records that have gone one by one
	tests   []values.Decode[bool]
	skip    values.Decode[struct{}]

	inflate inflater
	budget  codec.Budget        // for that
	grow    func(n int64) error // claims the window
	hold    func(n int64) error // claims the values of a heavy record

	left     int64         // records of the block
	more     io.ReadCloser // its bytes after the window; nil at their end
	window   []byte        // the unread part of buf
	buf      []byte
	inflated int64 // bytes of the block so far

	singlyUntil int64   // so many records are left
	isWanted    [1]bool // here, so that it is not allocated for each record
}

// begin starts on a block.
func (r *records[T]) begin(b block, stored io.Reader) (err error) {
	r.close()
	r.left, r.singlyUntil, r.window, r.inflated = b.count, b.count, nil, 0
	if b.count == 0 && b.size == 0 {
		return nil
	}
	if b.stored != nil && (r.codec == "null" || r.codec == "") {
		r.window, r.inflated = b.stored, b.size
		return nil
	}
	r.more, err = r.inflate(stored, b.size, r.budget)
	if err != nil {
		r.more = nil
		return r.damaged(err)
	}
	return r.refill()
}

// refill moves the window on, and widens it if one record fills it.
func (r *records[T]) refill() error {
	buf := r.buf
	if len(r.window) == len(buf) {
		size := min(max(2*int64(len(buf)), firstWindow), r.src.MaxRecord())
		if size == int64(len(buf)) {
			return r.src.TooLong("a record, unless it is damaged,")
		}
		if err := r.grow(size); err != nil {
			return err
		}
		buf = make([]byte, size)
	}
	kept := copy(buf, r.window)
	r.buf, r.window = buf, buf[:kept]
	for len(r.window) < len(buf) {
		n, err := r.more.Read(buf[len(r.window):])
		r.window, r.inflated = buf[:len(r.window)+n], r.inflated+int64(n)
		if err == io.EOF {
			r.close()
			break
		} else if err != nil {
			return r.damaged(err)
		}
	}
	return nil
}

// appendSome decodes the next records of the block, up to n, and appends those that are wanted.
// There must be room for them. marks, unless it is nil, says which are live.
func (r *records[T]) appendSome(all []T, n int, marks []bool) (_ []T, err error) {
	from := r.position()
	for i := 0; i < n && err == nil && r.position()-from < runBytes; {
		if n-i >= values.Several && marks == nil && r.decodeSeveral(all[len(all):][:values.Several]) {
			all, i = all[:len(all)+values.Several], i+values.Several
			continue
		}
		var isWanted bool
		isWanted, err = r.decodeOne(all[len(all):][:1], marks == nil || marks[i])
		if isWanted {
			all = all[:len(all)+1]
		}
		i++
	}
	return all, err
}

// decodeSeveral only saves time. After a failure, those records go one by one.
func (r *records[T]) decodeSeveral(to []T) bool {
	const worthPreparing = 256
	if r.tests != nil || r.left > r.singlyUntil || r.single < worthPreparing || r.mayBeHeavy() || r.several() == nil {
		return false
	}
	rest, err := r.several()(r.window, to)
	if err != nil || len(rest) == len(r.window) {
		r.singlyUntil = r.left - values.Several
		return false
	}
	r.window, r.left = rest, r.left-values.Several
	return true
}

// decodeOne stores the next record, if it is live and passes the tests.
func (r *records[T]) decodeOne(to []T, isLive bool) (isWanted bool, _ error) {
	for {
		if err := r.weigh(); err != nil {
			return false, err
		}
		rest, err := r.decodeIfWanted(to, isLive)
		switch {
		case err == nil && len(rest) == len(r.window) && r.left > maxEmpty:
			return false, fmt.Errorf("%w: a block has more than %d records of no bytes", inputformat.ErrTooLarge, maxEmpty)
		case err == nil:
			r.window, r.left, r.single = rest, r.left-1, r.single+1
			return r.isWanted[0], nil
		case errors.As(err, new(values.UnfitError)):
			return false, fmt.Errorf("%w: %w", inputformat.ErrUnsupported, err)
		case errors.Is(err, inputformat.ErrUnsupported):
			return false, err
		case isPastLimit(err):
			return false, fmt.Errorf("%w: %.200s", inputformat.ErrTooLarge, reason(err))
		case r.more == nil:
			return false, corrupt("a record is malformed: %.200s", reason(err))
		}
		if err := r.refill(); err != nil { // the record may go on past the window
			return false, err
		}
	}
}

// mayBeHeavy reports whether the window could hold records whose values are not to be made unasked.
func (r *records[T]) mayBeHeavy() bool {
	return int64(len(r.window))*r.plan.Gain() > r.src.MaxScratch()
}

// weigh claims the memory of the next record's values, if those are many.
func (r *records[T]) weigh() error {
	if !r.mayBeHeavy() {
		return nil
	}
	limit := r.src.MaxScratch()
	weight, _ := r.plan.Weigh(r.window, limit)
	if weight > limit {
		err := fmt.Errorf("%w: the values of a record take more than the %d bytes that the memory budget allows", inputformat.ErrTooLarge, limit)
		return inputformat.Advise(err, inputformat.Remedy{When: "to allow more", Field: "Memory"})
	}
	return r.hold(weight)
}

var libraryPrefix = regexp.MustCompile(`^avro: (field [f\d.]+: )?`)

// reason leaves out the library's names for the fields, which are not the file's.
func reason(err error) string { return libraryPrefix.ReplaceAllString(err.Error(), "") }

// isPastLimit tells the library's limits, on nesting and on items of no bytes, from damage.
// It has no values for those errors.
func isPastLimit(err error) bool {
	return strings.Contains(err.Error(), "recursion limit") || strings.Contains(err.Error(), "zero-byte")
}

func (r *records[T]) decodeIfWanted(to []T, isLive bool) ([]byte, error) {
	r.isWanted[0] = isLive
	if !isLive {
		return r.skip(r.window, make([]struct{}, 1))
	}
	for _, test := range r.tests {
		if rest, err := test(r.window, r.isWanted[:]); err != nil || !r.isWanted[0] {
			return rest, err
		}
	}
	return r.decode(r.window, to)
}

// position returns how many of the block's decompressed bytes are read.
func (r *records[T]) position() int64 { return r.inflated - int64(len(r.window)) }

// end checks that the block has no more than its records.
func (r *records[T]) end() error {
	if len(r.window) == 0 && r.more != nil {
		if err := r.refill(); err != nil {
			return err
		}
	}
	if len(r.window) > 0 {
		return corrupt("a block has bytes after its last record")
	}
	return nil
}

func (r *records[T]) close() {
	if r.more != nil {
		_ = r.more.Close() // it has only read
		r.more = nil
	}
}
