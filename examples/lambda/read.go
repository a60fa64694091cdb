package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inputformat/inputformat/s3lambda"
	"github.com/inputformat/inputformat/text"
)

// maxOutput fits the function's disk, and can be uploaded within the margin.
const maxOutput = 256 << 20

// read writes a batch's matching lines to an object, and returns its key. The
// first attempt stands, so a split that is sent again repeats nothing.
func (j job) read(ctx context.Context, batch *s3lambda.Batch[text.View]) (key string, _ error) {
	var params struct{ Run, Contains string }
	if err := json.Unmarshal(batch.Payload, &params); err != nil {
		return "", err
	}
	key = "output/" + params.Run + "/" + batch.Split.ID()
	earlier, err := j.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &j.bucket, Key: &key})
	if err == nil {
		return key, batch.EndAt(earlier.Metadata["end"])
	}
	if !errors.As(err, new(*types.NotFound)) {
		return "", err
	}

	file, err := spool(func(w io.Writer) error { return grep(w, batch, []byte(params.Contains)) })
	if err != nil {
		return "", err
	}
	defer file.Close()
	_, err = j.client.PutObject(ctx, &s3.PutObjectInput{
		Bucket: &j.bucket, Key: &key, Body: file, Metadata: map[string]string{"end": batch.End()}, IfNoneMatch: aws.String("*"),
	})
	return key, err
}

func grep(w io.Writer, batch *s3lambda.Batch[text.View], wanted []byte) error {
	size := 0
	for line, err := range batch.Records() {
		if err != nil {
			return err
		}
		if bytes.Contains(line.Bytes, wanted) {
			n, err := fmt.Fprintf(w, "%s\n", line.Bytes)
			if size += n; err != nil || size >= maxOutput {
				return err
			}
		}
	}
	return nil
}

// spool returns a file, ready to read, for what may be larger than the function's memory.
func spool(write func(io.Writer) error) (*os.File, error) {
	file, err := os.CreateTemp("", "spool")
	if err != nil {
		return nil, err
	}
	out := bufio.NewWriter(file)
	if err = cmp.Or(os.Remove(file.Name()), write(out), out.Flush()); err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, cmp.Or(err, file.Close())
	}
	return file, nil
}
