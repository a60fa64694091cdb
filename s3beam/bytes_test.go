package s3beam_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/s3"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/textio"

	"github.com/inputformat/inputformat/s3beam"
	"github.com/inputformat/inputformat/text"
)

var byDefault = s3beam.Register("default", text.Lines{})

const bigObject = "s3://lake/big.log"

// downloaded returns the bytes that a pipeline fetches, over the size of its object.
func downloaded(t testing.TB, megabytes int, build func(beam.Scope)) float64 {
	data := bytes.Repeat([]byte(strings.Repeat("x", 124)+"\n"), megabytes*8000)
	server.Put(bigObject, data)
	defer server.Delete(bigObject)
	server.ResetStats()
	if _, err := execute(t, build); err != nil {
		t.Fatal(err)
	}
	return float64(server.Stats().Bytes) / float64(len(data))
}

func BenchmarkDownloaded(b *testing.B) {
	for name, build := range map[string]func(beam.Scope){
		"s3beam": func(s beam.Scope) { byDefault.Read(s, bigObject) },
		"textio": func(s beam.Scope) { textio.Read(s, bigObject) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(downloaded(b, 315, build), "×size")
			}
		})
	}
}
