package csv

import (
	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/textio"
)

// Print is [Views] for a job that turns each row into text. The printers do that on all cores. newPrinter may be nil.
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
