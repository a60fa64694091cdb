package csv

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/textio"
)

// Print is like [Views], but delivers each row together with the text that a printer has made of
// it. The printers run on all cores, and newPrinter makes each of them. If newPrinter is nil, the
// text is empty.
func Print(f Views, newPrinter func() textio.Printer[View]) inputformat.Format[textio.Printed[View]] {
	return printing{f, newPrinter}
}

type printing struct {
	Views
	newPrinter func() textio.Printer[View]
}

func (f printing) Open(src *inputformat.Source) (inputformat.Decoder[textio.Printed[View]], error) {
	r, err := Rows(f.Views).open(src)
	if err != nil {
		return nil, err
	}
	return decode(src, r, recordType[textio.Printed[View]]{lends: true, newBuilder: func() builder[textio.Printed[View]] {
		page, names := textio.NewPage(src, f.newPrinter), r.columns.names
		return builder[textio.Printed[View]]{reset: page.Reset, build: func(cells [][]byte, record *textio.Printed[View]) error {
			size := 0
			for _, cell := range cells {
				size += len(cell)
			}
			record.Record = View{Names: names, Cells: cells}
			page.Print(record, int64(size))
			return nil
		}}
	}})
}
