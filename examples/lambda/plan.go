package main

import (
	"cmp"
	"context"
	"io"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/text"
)

type planRequest struct {
	Run   string
	Input struct {
		Paths     []string
		SplitSize int64
	}
}

// plan writes the splits as JSON Lines, and returns their key.
func (j job) plan(ctx context.Context, req planRequest) (key string, _ error) {
	in := &inputformat.Input[text.View]{Store: j.store, Format: text.Views{}, Paths: req.Input.Paths, SplitSize: cmp.Or(req.Input.SplitSize, 256<<20)}
	file, err := spool(func(w io.Writer) error { return inputformat.WriteSplits(w, in.Splits(ctx)) })
	if err != nil {
		return "", err
	}
	defer file.Close()
	key = "plans/" + req.Run + ".jsonl"
	_, err = j.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &j.bucket, Key: &key, Body: file})
	return key, err
}
