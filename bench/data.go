//go:build unix

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/sync/errgroup"

	"github.com/inputformat/inputformat/codec"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/seqfile"
)

// unitSize is how much text is made up. Larger objects repeat it.
const unitSize = 16 << 20

// dataset is what the store's process announces once the data is there.
type dataset struct {
	Race, Prefix, FirstKey  string
	Dir                     string // holds a local copy, for a peer that needs one
	Env                     []string
	Objects, Bytes, Records int64
}

func (d *dataset) read(r *bufio.Reader) error { return json.NewDecoder(r).Decode(d) }

// A recipe puts objects, and says how many records each holds, or their sum if its races add them up.
type recipe func(scale float64, put func(key string, data []byte, records int)) error

// serve makes a race's data, and keeps a simulated store up until its input ends.
func serve(ctx context.Context, name, scaleText, target string) error {
	r := raceCalled(name)
	scale, _ := strconv.ParseFloat(scaleText, 64)
	d := dataset{Race: name, Prefix: strings.TrimSuffix(cmp.Or(target, "s3://bench"), "/") + "/" + name + "-x" + scaleText + "/"}
	var uploads errgroup.Group
	var put func(url string, data []byte)
	if target == "" {
		srv := s3test.NewServer()
		defer srv.Close()
		srv.SetNetwork(r.network)
		srv.SetFaults(r.faults)
		d.Env, put = append(srv.Env(), "S3_ENDPOINT_URL="+srv.URL), srv.Put
	} else {
		store, err := s3input.NewStore(ctx, s3input.Config{})
		if err != nil {
			return err
		}
		uploads.SetLimit(16)
		d.Env, put = []string{"S3_ENDPOINT_URL=" + os.Getenv("AWS_ENDPOINT_URL")}, func(url string, data []byte) {
			bucket, key := parse(url)
			uploads.Go(func() error {
				_, err := store.Client().PutObject(ctx, &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: bytes.NewReader(data)})
				return err
			})
		}
	}
	if p := r.peers[0].program; p != nil && p.local {
		var err error
		if d.Dir, err = os.MkdirTemp("", "bench"); err != nil {
			return err
		}
		defer os.RemoveAll(d.Dir)
	}
	err := r.data(scale, func(key string, data []byte, records int) {
		if d.Dir != "" {
			uploads.Go(func() error { return os.WriteFile(filepath.Join(d.Dir, key), data, 0o600) })
		}
		put(d.Prefix+key, data)
		d.FirstKey, d.Objects, d.Bytes, d.Records = cmp.Or(d.FirstKey, key), d.Objects+1, d.Bytes+int64(len(data)), d.Records+int64(records)
	})
	if err := cmp.Or(err, uploads.Wait()); err != nil {
		return err
	}
	if err := json.NewEncoder(os.Stdout).Encode(d); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

func parse(url string) (bucket, key string) {
	bucket, key, _ = strings.Cut(strings.TrimPrefix(url, "s3://"), "/")
	return bucket, key
}

// accessLog makes up about size bytes of a web server's log.
func accessLog(size int) (log []byte) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	for i := 0; len(log) < size; i++ {
		log = fmt.Appendf(log, "2026-03-01T%02d:%02d:%02dZ 10.%d.%d.%d %s /%s/%d %s %d %q\n", i/360000%24, i/6000%60, i/100%60,
			random.IntN(4), random.IntN(256), random.IntN(256), pick("GET", "GET", "POST"), pick("products", "cart", "search", "static/images"),
			random.IntN(100_000), pick("200", "200", "200", "304", "404"), random.IntN(50_000),
			pick("curl/8.5.0", "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0", "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) Safari/604.1"))
	}
	return log
}

// repeated returns a unit of text, and how many of them make up size bytes.
func repeated(size float64) (unit []byte, times int) {
	times = int(size-1)/unitSize + 1
	return accessLog(int(size) / times), times
}

// logs scales the number of objects if there are many, and else their size.
func logs(objects int, size float64, c *codec.Codec) recipe {
	return func(scale float64, put func(string, []byte, int)) error {
		objects, size := objects, size*scale
		if objects > 100 {
			objects, size = int(float64(objects)*scale)+1, size/scale
		}
		unit, times := repeated(size)
		data, extension := bytes.Repeat(unit, times), ".log"
		if c != codec.None {
			var packed bytes.Buffer
			w, err := c.NewWriter(&packed)
			if err != nil {
				return err
			}
			if _, err := w.Write(data); err != nil || w.Close() != nil {
				return fmt.Errorf("compressing: %w", err)
			}
			data, extension = packed.Bytes(), c.Extensions[0]
		}
		for i := range objects {
			put(fmt.Sprintf("part-%06d%s", i, extension), data, times*bytes.Count(unit, []byte("\n")))
		}
		return nil
	}
}

func pairs(size float64, opts seqfile.WriterOptions) recipe {
	return func(scale float64, put func(string, []byte, int)) error {
		var file bytes.Buffer
		w, err := seqfile.NewWriter(&file, seqfile.Long, seqfile.Text, opts)
		if err != nil {
			return err
		}
		unit, times := repeated(size * scale)
		records := 0
		for range times {
			for line := range strings.Lines(string(unit)) {
				records++
				_ = w.Append(int64(records), line) // Close repeats any error
			}
		}
		err = w.Close()
		put("part-000000", file.Bytes(), records)
		return err
	}
}

// table has a cell with a line end in about one row of five.
func table(size float64) recipe {
	return func(scale float64, put func(string, []byte, int)) error {
		log, times := repeated(size * scale * 1.9) // the rows are shorter than its lines
		notes := []string{"", "ok", `"call back, later"`, "\"line one\nline two\"", `"said ""yes"""`}
		var unit []byte
		rows := 0
		for line := range strings.Lines(string(log)) {
			cells := strings.Fields(line)[:6]
			rows++
			unit = fmt.Appendf(unit, "%s,%s\n", strings.Join(cells, ","), notes[rows*rows/7%len(notes)])
		}
		put("orders.csv", append([]byte("time,client,method,path,status,bytes,note\n"), bytes.Repeat(unit, times)...), rows*times)
		return nil
	}
}

func keys(n float64, key func(int) string) recipe {
	return func(scale float64, put func(string, []byte, int)) error {
		for i := range int(n*scale) + 1 {
			put(key(i), nil, 0)
		}
		return nil
	}
}

func flatKey(i int) string { return fmt.Sprintf("%016x.json", uint64(i)*0x9e3779b97f4a7c15) }

func treeKey(i int) string {
	return fmt.Sprintf("day=%03d/hour=%02d/part-%05d.json", i/2400, i/100%24, i%100)
}
