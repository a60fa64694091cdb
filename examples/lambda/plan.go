package main

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"os"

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
	file, err := os.CreateTemp("", "plan") // a plan can be larger than the function's memory
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	defer file.Close()

	in := &inputformat.Input[text.View]{Store: j.store, Format: text.Views{}, Paths: req.Input.Paths, SplitSize: cmp.Or(req.Input.SplitSize, 256<<20)}
	out := bufio.NewWriter(file)
	if err := cmp.Or(inputformat.WriteSplits(out, in.Splits(ctx)), out.Flush()); err != nil {
		return "", err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	key = "plans/" + req.Run + ".jsonl"
	_, err = j.client.PutObject(ctx, &s3.PutObjectInput{Bucket: &j.bucket, Key: &key, Body: file})
	return key, err
}
