package sink_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/tocsv"
	"github.com/inputformat/inputformat/sink/totext"
	"github.com/inputformat/inputformat/text"
)

// The second run finds nothing new, and adds nothing.
func ExampleIncremental() {
	type Order struct {
		ID      int    `json:"id"`
		Country string `json:"country"`
	}
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	_ = os.WriteFile(dir+"/orders.jsonl", []byte(`{"id":1,"country":"AT"}`+"\nbroken\n"), 0o666)

	in := &inputformat.Input[Order]{Store: local.Store{}, Format: jsonl.Structs[Order]{Reject: sink.Reject}, Paths: []string{dir + "/*.jsonl"}}
	out := sink.New(dir+"/out", tocsv.Format[Order]{}, "country")
	job := sink.Incremental(in, out, dir+"/state", func(o Order, emit func(Order) error) error { return emit(o) })
	for range 2 {
		last, err := job.Run(context.Background())
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(last.Written, "written,", last.Rejected, "rejected")
	}

	files, _ := filepath.Glob(dir + "/out/country=AT/*.csv")
	text, _ := os.ReadFile(files[0])
	fmt.Printf("%s", text)
	// Output:
	// 1 written, 1 rejected
	// 1 written, 1 rejected
	// id
	// 1
}

// The input changes between the two runs, and the second run replaces the output of the first.
func ExampleMirror() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	in := &inputformat.Input[text.Line]{Store: local.Store{}, Format: text.Lines{}, Paths: []string{dir + "/menu.txt"}}
	out := sink.New(dir+"/out", totext.Format[string]{})
	upper := func(line text.Line, emit func(string) error) error { return emit(strings.ToUpper(line.Text)) }

	for _, menu := range []string{"tea\n", "coffee\n"} {
		_ = os.WriteFile(dir+"/menu.txt", []byte(menu), 0o666)
		if _, err := sink.Mirror(context.Background(), in, out, "v1", upper); err != nil {
			log.Print(err)
			return
		}
		files, _ := filepath.Glob(dir + "/out/*.txt")
		written, _ := os.ReadFile(files[0])
		fmt.Printf("%d file: %s", len(files), written)
	}
	// Output:
	// 1 file: TEA
	// 1 file: COFFEE
}
