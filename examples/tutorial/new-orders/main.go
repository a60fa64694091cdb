// Command new-orders adds the next hour of made-up orders to the tutorial's embedded S3.
package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/text"
)

const ordersPerHour = 1000

var firstHour = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func main() {
	hours := flag.Int("hours", 1, "add so many hours")
	flag.Parse()
	log.SetFlags(0)
	if err := run(context.Background(), *hours); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, hours int) error {
	if !strings.HasPrefix(os.Getenv("AWS_ENDPOINT_URL_S3"), "http://127.0.0.1:") {
		return errors.New("this writes only to the embedded S3: run it in the tutorial's shell")
	}
	in, err := s3input.New(ctx, text.Lines{})
	if err != nil {
		return err
	}
	defer in.Close()
	client := s3input.Client(in)
	present, err := client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: new("lake"), Prefix: new("orders/")})
	if err != nil {
		return err
	}
	for hour := len(present.Contents); hour < len(present.Contents)+hours; hour++ {
		start := firstHour.Add(time.Duration(hour) * time.Hour)
		key := start.Format("orders/day=2006-01-02/15.jsonl.gz")
		data, err := ordersOf(start, hour*ordersPerHour)
		if err == nil {
			_, err = client.PutObject(ctx, &s3.PutObjectInput{Bucket: new("lake"), Key: &key, Body: bytes.NewReader(data)})
		}
		if err != nil {
			return err
		}
		fmt.Println("added s3://lake/" + key)
	}
	return nil
}

// ordersOf returns the orders of the hour from start on, as gzipped JSON Lines.
func ordersOf(start time.Time, lastID int) ([]byte, error) {
	addresses := []string{`"country":"DE","zip":"01067"`, `"country":"AT","zip":"8010"`, `"country":"BR","zip":"50030"`}
	coupons := []string{"null", `"SPRING"`, "null", "null"}
	var lines []byte
	for i := range ordersPerHour {
		id, placed := lastID+i+1, start.Add(time.Duration(3*i)*time.Second)
		lines = fmt.Appendf(lines, `{"id":%d,"placed":%q,"address":{%s},"cents":%d,"coupon":%s}`+"\n",
			id, placed.Format(time.RFC3339), addresses[id%3], 500+id*id%9500, coupons[id%4])
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(lines)
	err = cmp.Or(err, w.Close())
	return packed.Bytes(), err
}
