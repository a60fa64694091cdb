//go:build unix

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3input"
)

// This file has our side of the contests: jobs as a user would write them, which each add up one number.

type ride struct {
	Pay    string
	Vendor int64
	Miles  float64
}

type trip struct {
	ID              int64
	Vendor          int32
	Pickup, Dropoff time.Time
	Riders          *int32
	Miles           float64
	Zone, Pay       string
	Fare            float64 `avro:"-"`
	Tip             float64
	Toll            *float64
	Driver          string
	Shared          *bool
}

// jsonTrip keeps the times as text, since they are not in RFC 3339.
type jsonTrip struct {
	ID              int64
	Vendor          int32
	Pickup, Dropoff string
	Riders          *int32
	Miles           float64
	Zone, Pay       string
	Fare, Tip       float64
	Toll            *float64
	Driver          string
	Shared          *bool
}

type rides struct {
	Pay    []string
	Vendor []int64
	Miles  []float64
}

type push struct {
	Type      string
	Actor     struct{ ID int64 }
	CreatedAt time.Time `json:"created_at"`
}

type event struct {
	ID, Type string
	Actor    struct {
		ID    int64
		Login string
	}
	Repo      struct{ Name string }
	Payload   json.RawMessage
	Labels    map[string]string
	CreatedAt time.Time `json:"created_at"`
}

func long(pay string, vendor int64, miles float64) int64 {
	if pay == "card" && miles > 5 {
		return vendor
	}
	return 0
}

func pushed(kind string, actor int64) int64 {
	if kind == "push" {
		return actor
	}
	return 0
}

type order struct {
	flatOrder
	Items []struct {
		SKU   string
		Qty   int32
		Price float64
	}
}

type flatOrder struct {
	briefOrder
	ID       int64
	Placed   time.Time
	Email    string
	Lat, Lon float64
	Note     *string
}

type briefOrder struct {
	Country string
	Score   float64
	Bucket  int64
}

func (o briefOrder) value() int64 {
	if o.Country == "DE" && o.Score > 0.5 {
		return o.Bucket
	}
	return 0
}

type page struct{ Body string }

func (r ride) value() int64     { return long(r.Pay, r.Vendor, r.Miles) }
func (t trip) value() int64     { return long(t.Pay, int64(t.Vendor), t.Miles) }
func (t jsonTrip) value() int64 { return long(t.Pay, int64(t.Vendor), t.Miles) }
func (p push) value() int64     { return pushed(p.Type, p.Actor.ID) }
func (e event) value() int64    { return pushed(e.Type, e.Actor.ID) }
func (p page) value() int64     { return int64(len(p.Body)) }

func (b rides) value() (total int64) {
	for i := range b.Pay {
		total += long(b.Pay[i], b.Vendor[i], b.Miles[i])
	}
	return total
}

func valueOfMap(event map[string]any) int64 {
	id, _ := event["actor"].(map[string]any)["id"].(json.Number).Int64()
	return pushed(event["type"].(string), id)
}

// job returns the contestant that runs some work on an input with default settings.
func job[T any](format inputformat.Format[T], conditions []string, work func(context.Context, *inputformat.Input[T]) (int64, error)) contestant {
	return contestant{name: "job", want: records, run: func(ctx context.Context, prefix string) (report, error) {
		in, err := s3input.New(ctx, format, prefix)
		if err != nil {
			return report{}, err
		}
		for _, condition := range conditions {
			in.Filters = append(in.Filters, inputformat.Where(condition))
		}
		total, err := work(ctx, in)
		return reportOf(total, in.Stats()), err
	}}
}

func sum[T any](format inputformat.Format[T], value func(T) int64, conditions ...string) contestant {
	return job(format, conditions, func(ctx context.Context, in *inputformat.Input[T]) (int64, error) {
		var total atomic.Int64
		err := in.Scan(ctx, func(_ context.Context, r *inputformat.RecordReader[T]) error {
			var part int64
			for r.Next() {
				part += value(r.Record())
			}
			total.Add(part)
			return nil
		})
		return total.Load(), err
	})
}

func sumInOrder[T any](format inputformat.Format[T], value func(T) int64) contestant {
	return job(format, nil, func(ctx context.Context, in *inputformat.Input[T]) (total int64, _ error) {
		for record, err := range in.Records(ctx) {
			if err != nil {
				return 0, err
			}
			total += value(record)
		}
		return total, nil
	})
}

var decodeJSON = contestant{name: "SDK and encoding/json", want: records, run: sdk(sumDecoded)}

func sumDecoded(j *sdkJob, o types.Object) {
	j.get(o.Key, nil, func(body io.Reader) (total int64, _ error) {
		for d := json.NewDecoder(bufio.NewReaderSize(body, 64<<10)); d.More(); {
			var e event
			if err := d.Decode(&e); err != nil {
				return 0, err
			}
			total += e.value()
		}
		return total, nil
	})
}
