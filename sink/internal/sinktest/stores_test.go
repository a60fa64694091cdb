package sinktest_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
	"github.com/inputformat/inputformat/parquet"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test"
	"github.com/inputformat/inputformat/s3test/miniotest"
	"github.com/inputformat/inputformat/sink"
	"github.com/inputformat/inputformat/sink/toparquet"
)

type blob struct {
	ID    int
	Kind  string
	Bytes []byte
}

// blobJob makes 12 MB that do not compress, and so a file of three parts.
type blobJob struct {
	in  *inputformat.Input[int]
	out *sink.Output[blob]
}

func newBlobJob(srv interface{ Put(string, []byte) }, store inputformat.Store) blobJob {
	srv.Put("s3://lake/in/a.jsonl", []byte(strings.Repeat("1\n", 12)))
	in := &inputformat.Input[int]{Store: store, Format: jsonl.Values[int]{}, Paths: []string{"s3://lake/in/"}}
	return blobJob{in, sink.New("s3://lake/out é+/", toparquet.Format[blob]{}, "kind")}
}

func makeBlob(id int, emit func(blob) error) error {
	b := blob{id, "a+b c/%", make([]byte, 1<<20)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(b.Bytes[8:])
	copy(b.Bytes, fmt.Sprint(rand.Uint64())) // so that no dictionary takes it
	return emit(b)
}

func (j blobJob) expectAll(t *testing.T) {
	t.Helper()
	all, err := sample.All(&inputformat.Input[blob]{Store: j.in.Store, Format: parquet.Structs[blob]{}, Paths: []string{j.out.Path}})
	if err != nil || len(all) != 12 || slices.ContainsFunc(all, func(b blob) bool { return b.Kind != "a+b c/%" || len(b.Bytes) != 1<<20 }) {
		t.Errorf("%d records, %v", len(all), err)
	}
	if page, err := j.in.Store.List(t.Context(), inputformat.ListRequest{Prefix: j.out.Path + "_sink/staged/"}); err != nil || len(page.Objects) > 0 {
		t.Errorf("%v is left, %v", page.Objects, err)
	}
}

func TestFailedWritesAndLostAnswers(t *testing.T) {
	for seed := range uint64(4) {
		srv := s3test.NewServer()
		j := newBlobJob(srv, srv.Store())
		srv.SetFaults(s3test.Faults{Seed: seed, FailWrite: 0.1, LoseAnswer: 0.3})
		var err error
		if seed%2 == 0 {
			_, err = sink.Incremental(j.in, j.out, "s3://lake/state", makeBlob).Run(t.Context())
		} else {
			_, err = sink.Mirror(t.Context(), j.in, j.out, "", makeBlob)
		}
		must(t, err)
		j.expectAll(t)
		srv.Close()
	}
}

func TestAStoreThatIgnoresConditionsIsRefused(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	j := newBlobJob(srv, srv.Store())
	srv.SetFaults(s3test.Faults{IgnoreWriteConditions: true})
	_, err := sink.Mirror(t.Context(), j.in, j.out, "", makeBlob)
	expectError(t, err, "use Incremental with a local state")
	_, err = sink.Incremental(j.in, j.out, t.TempDir(), makeBlob).Run(t.Context())
	must(t, err)
	j.expectAll(t)
}

// dying is a store whose process dies when it is about to finish an upload in parts.
type dying struct {
	*s3input.Store
	key *string
}

type dyingUpload struct {
	inputformat.Upload
	dying
	url string
}

func (d dying) Create(url string) inputformat.Upload { return dyingUpload{d.Store.Create(url), d, url} }
func (dying) Delete(context.Context, string) error   { return errDied }
func (dyingUpload) Abort(context.Context) error      { return errDied }

func (u dyingUpload) Finish(ctx context.Context, tail *io.SectionReader) error {
	if strings.HasSuffix(u.url, ".upload") {
		return u.Upload.Finish(ctx, tail)
	}
	*u.key = strings.TrimPrefix(u.url, "s3://lake/")
	return errDied
}

func TestAnUnfinishedUploadIsAbortedOnMinIO(t *testing.T) {
	srv := miniotest.Start(t)
	j, key := newBlobJob(srv, srv.Store()), new(string)
	uploads := func() int {
		open, err := srv.Client().ListMultipartUploads(t.Context(), &s3.ListMultipartUploadsInput{Bucket: new("lake"), Prefix: key})
		must(t, err)
		return len(open.Uploads)
	}
	j.out.Store = dying{srv.Store(), key}
	if _, err := sink.Incremental(j.in, j.out, "s3://lake/state", makeBlob).Run(t.Context()); !errors.Is(err, errDied) || uploads() != 1 {
		t.Fatalf("%d uploads are open after %v", uploads(), err)
	}
	j.out.Store = nil
	_, err := sink.Incremental(j.in, j.out, "s3://lake/state", makeBlob).Run(t.Context())
	must(t, err)
	j.expectAll(t)
	if uploads() > 0 {
		t.Error("the upload is still open")
	}
}
