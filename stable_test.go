package inputformat_test

import (
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/csv"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/seqfile"
	"github.com/inputformat/inputformat/text"
)

// Users' checkpoints hold digests of these texts, and their outputs are named by IDs.
func TestWhatUsersStoreDoesNotChange(t *testing.T) {
	o := inputformat.Object{URL: "s3://lake/a.gz", Size: 900, ETag: `"9b2c"`}
	equal(t, []string{
		text.Lines{}.Layout(o, nil).Settings,
		csv.Rows{}.Layout(o, nil).Settings,
		jsonl.Views{}.Layout(o, nil).Settings,
		seqfile.Views{}.Layout(o, nil).Settings,
		parquet.Rows{}.Layout(o, nil).Settings,
		inputformat.Split{Ranges: []inputformat.Range{o.Range(0, 450)}}.ID(),
	}, []string{
		`text delimiter="" header=0 codec=gzip`,
		"csv separator=0 quote=34 escape=0 skip=0 header=true single=false empty=0 codec=gzip",
		`json shape=0 field="" reject=false codec=gzip`,
		"seqfile",
		"parquet",
		"566fbdc494ebea7aea2c26e2b1d7967f",
	})
}
