package avro_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	lib "github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/avro"
	"github.com/inputformat/inputformat/internal/sample"
)

type (
	click struct {
		ID      int64     `avro:"id"`
		At      time.Time `avro:"at"`
		User    string    `avro:"user"`
		Country string    `avro:"country"`
		Cents   int64     `avro:"cents"`
		Score   float64   `avro:"score"`
		Note    *string   `avro:"note"`
		Tags    []string  `avro:"tags"`
		Device  device    `avro:"device"`
	}
	device struct {
		Kind  string `avro:"kind"`
		Width int32  `avro:"width"`
	}
	sale struct {
		Country string `avro:"country"`
		Cents   int64  `avro:"cents"`
	}
)

func clicks() []click {
	random, all := rand.New(rand.NewPCG(1, 2)), make([]click, 200_000)
	for i := range all {
		all[i] = click{
			int64(i), time.UnixMilli(1.77e12 + int64(i)), fmt.Sprint("user-", random.IntN(1e6)), []string{"DE", "JP", "BR"}[i%3], random.Int64N(1e5),
			random.Float64(), nil, []string{"new", "mobile"}[:i%3], device{"phone", random.Int32N(2000)},
		}
		if i%4 == 0 {
			all[i].Note = new("left at the door")
		}
	}
	return all
}

// BenchmarkBesideTheLibrary reports how many times as fast as twmb/avro's own file reader
// we are. The two take turns. Run it under GOMAXPROCS=1, too.
func BenchmarkBesideTheLibrary(b *testing.B) {
	all := clicks()
	for _, name := range []string{"null", "deflate", "snappy", "zstandard"} {
		codec := map[string]ocf.Codec{"deflate": ocf.DeflateCodec(6), "snappy": ocf.SnappyCodec(), "zstandard": ocf.MustZstdCodec(nil, nil)}[name]
		var options []ocf.WriterOpt
		if codec != nil {
			options = append(options, ocf.WithCodec(codec))
		}
		data := write(b, all, options...)
		b.Run(name+"/structs", func(b *testing.B) { race[click](b, avro.Structs[click]{}, data) })
		b.Run(name+"/two-fields", func(b *testing.B) { race[sale](b, avro.Structs[sale]{}, data, lib.SkipUnknown()) })
		b.Run(name+"/rows", func(b *testing.B) { race[any](b, avro.Rows{}, data) })
	}
}

func race[Theirs, Ours any](b *testing.B, format inputformat.Format[Ours], data []byte, options ...lib.Opt) {
	in := sample.Input(format, "a", data)
	in.Workers = runtime.GOMAXPROCS(0)
	var ours, theirs time.Duration
	for b.Loop() {
		began := time.Now()
		if err := sample.Drain(in); err != nil {
			b.Fatal(err)
		}
		between := time.Now()
		r, err := ocf.NewReader(bytes.NewReader(data), ocf.WithDecodeOpts(options...))
		// Each record starts from zero, or it would not be the caller's to keep, as ours are.
		for record, zero := new(Theirs), *new(Theirs); err == nil; *record = zero {
			err = r.Decode(record)
		}
		if err != io.EOF {
			b.Fatal(err)
		}
		ours, theirs = ours+between.Sub(began), theirs+time.Since(between)
	}
	b.ReportMetric(float64(theirs)/float64(ours), "speedup")
}
