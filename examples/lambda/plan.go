package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"time"

	"github.com/aws/aws-lambda-go/lambdacontext"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/text"
)

var errNoTime = errors.New("the time for indexing is up")

type planRequest struct {
	Run   string
	Input struct {
		Paths     []string
		SplitSize int64
		Plan      page // the last one, if any
	}
}

// A page is the keys of some splits, and of those that are yet to be indexed. Each is JSON Lines.
type page struct {
	Splits string `json:"splits"`
	Rest   string `json:"rest"` // "" if there is none
}

// plan indexes for half of its time, which leaves the other half to finish the listing.
func (j job) plan(ctx context.Context, req planRequest) (p page, _ error) {
	in := &inputformat.Input[text.View]{Store: j.store, Format: text.Views{}, Paths: req.Input.Paths, SplitSize: cmp.Or(req.Input.SplitSize, 256<<20)}
	in.Memory = int64(lambdacontext.MemoryLimitInMB) << 20 / 4
	splits := in.Splits(ctx)
	if rest := req.Input.Plan.Rest; rest != "" {
		saved, err := j.store.Open(ctx, "s3://"+j.bucket+"/"+rest)
		if err != nil {
			return p, err
		}
		defer saved.Close()
		splits = inputformat.ReadSplits(saved)
	}
	indexing := in.Resume(splits)
	defer indexing.Close()

	// A page is named by its attempt, so that one which is given up on overwrites nothing.
	attempt, _ := lambdacontext.FromContext(ctx)
	p.Splits = "plans/" + req.Run + "/" + attempt.AwsRequestID + ".jsonl"
	var rest iter.Seq2[inputformat.Split, error]
	err := j.put(ctx, p.Splits, func(w io.Writer) (err error) {
		rest, err = index(ctx, indexing, json.NewEncoder(w))
		return err
	})
	if err != nil || rest == nil {
		return p, err
	}
	p.Rest = p.Splits + ".rest"
	return p, j.put(ctx, p.Rest, func(w io.Writer) error { return inputformat.WriteSplits(w, rest) })
}

// index returns no rest if it has finished.
func index(ctx context.Context, indexing *inputformat.Job[text.View], out *json.Encoder) (rest iter.Seq2[inputformat.Split, error], _ error) {
	deadline, _ := ctx.Deadline()
	ctx, cancel := context.WithTimeoutCause(ctx, time.Until(deadline)/2, errNoTime)
	defer cancel()
	found := 0
	err := indexing.Index(ctx, func(s inputformat.Split) error {
		found++
		return out.Encode(s)
	})
	switch {
	case !errors.Is(err, errNoTime):
		return nil, err
	case found > 0:
		return indexing.Rest(), nil
	}
	// The next invocation would get no further, as in one huge frame of zstd. So that split goes uncut.
	for first, err := range indexing.Rest() {
		return afterFirst(indexing.Rest()), cmp.Or(err, out.Encode(first))
	}
	return nil, nil
}

func afterFirst(splits iter.Seq2[inputformat.Split, error]) iter.Seq2[inputformat.Split, error] {
	return func(yield func(inputformat.Split, error) bool) {
		isFirst := true
		for split, err := range splits {
			if (!isFirst || err != nil) && !yield(split, err) {
				return
			}
			isFirst = false
		}
	}
}

func (j job) put(ctx context.Context, key string, write func(io.Writer) error) error {
	file, err := spool(write)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = j.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &j.bucket, Key: &key, Body: file})
	return err
}
