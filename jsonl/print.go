package jsonl

import (
	"encoding/json"
	"sync"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/textio"
)

// Print is like [Views], but delivers each record together with the text that a printer has made of
// it. The printers run on all cores, and newPrinter makes each of them. If newPrinter is nil, the
// text is empty.
func Print(f Views, newPrinter func() textio.Printer[json.RawMessage]) inputformat.Format[textio.Printed[json.RawMessage]] {
	return printing[json.RawMessage]{f, newPrinter, func(*inputformat.Source) lendFunc[json.RawMessage] {
		known := unmarshal.NewDecoder[struct{}](nil)
		return func(text []byte) (json.RawMessage, int, bool) {
			return text, 0, known.Decode(text, &struct{}{}) || isValidText(text)
		}
	}}
}

// PrintPicks is like [Print], but the printers get only the chosen columns of each record. A
// [Picker] finds the columns while it checks the record.
func PrintPicks(f Views, choice tabular.Choice, newPrinter func() textio.Printer[Pick]) inputformat.Format[textio.Printed[Pick]] {
	return printing[Pick]{f, newPrinter, func(src *inputformat.Source) lendFunc[Pick] {
		picker := NewPicker(choice, src.Object.Partitions())
		return func(text []byte) (Pick, int, bool) {
			pick, isValid := picker.Pick(text)
			return pick, len(pick.Row.Values), isValid
		}
	}}
}

type printing[T any] struct {
	Views
	newPrinter func() textio.Printer[T]
	newLend    func(*inputformat.Source) lendFunc[T]
}

func (f printing[T]) Open(src *inputformat.Source) (inputformat.Decoder[textio.Printed[T]], error) {
	return open(f.Views, src, kind[textio.Printed[T]]{
		newQuick: func() quick[textio.Printed[T]] { return &lender[T]{lend: f.newLend(src)} },
		exactly:  func(text []byte, _ *textio.Printed[T]) error { return unmarshal.Check(text) },
		newPage:  func() page[textio.Printed[T]] { return textio.NewPage(src, f.newPrinter) },
		lends:    true, idle: new(sync.Pool),
	})
}

// A lendFunc takes all valid JSON in UTF-8. It returns a record that points into the text, and how many values it has allocated.
type lendFunc[T any] func(text []byte) (record T, values int, isValid bool)

// A lender is the quick decoder of records that are printed.
type lender[T any] struct {
	lend lendFunc[T]
	allowance
}

func (l *lender[T]) Decode(text []byte, printed *textio.Printed[T]) bool {
	if l.IsFull() {
		return false
	}
	record, values, isValid := l.lend(text)
	printed.Record, l.spent = record, l.spent+int64(values)*perValue
	return isValid
}
