package local_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/local"
	"github.com/inputformat/inputformat/text"
)

// A path may be a plain local path or a glob. It needs no file:// in front.
func ExampleStore() {
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	_ = os.WriteFile(dir+"/a.log", []byte("started\nstopped\n"), 0o666)

	in := &inputformat.Input[text.Line]{Store: local.Store{}, Format: text.Lines{}, Paths: []string{dir + "/*.log"}}
	for line, err := range in.Records(context.Background()) {
		if err != nil {
			log.Print(err)
			return
		}
		fmt.Println(line.Offset, line.Text)
	}
	// Output:
	// 0 started
	// 8 stopped
}
