package minio_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/iceberg/restcatalog"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/fakecatalog"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test/miniotest"
	"github.com/inputformat/inputformat/tabular"
)

// keysFor returns temporary credentials of MinIO that allow some actions on the objects of one bucket, and to list that.
func keysFor(t *testing.T, srv *miniotest.Server, bucket, actions string) aws.Credentials {
	return keysUnder(t, srv, fmt.Sprintf(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":[%q,"s3:ListBucket"],"Resource":["arn:aws:s3:::%s","arn:aws:s3:::%[2]s/*"]}]}`, actions, bucket))
}

// keysUnder returns temporary credentials of MinIO that have a policy.
func keysUnder(t *testing.T, srv *miniotest.Server, policy string) aws.Credentials {
	o := srv.Client().Options()
	role, err := sts.New(sts.Options{Region: o.Region, BaseEndpoint: o.BaseEndpoint, Credentials: o.Credentials}).
		AssumeRole(t.Context(), &sts.AssumeRoleInput{RoleArn: new("arn:aws:iam::0:role/any"), RoleSessionName: new("test"), Policy: &policy})
	must(t, err)
	return aws.Credentials{AccessKeyID: *role.Credentials.AccessKeyId, SecretAccessKey: *role.Credentials.SecretAccessKey, SessionToken: *role.Credentials.SessionToken}
}

// The job's own credentials reach only its state, and the catalog's only the table.
func TestATableIsFollowedWithTheCredentialsOfItsCatalog(t *testing.T) {
	srv := miniotest.Start(t)
	srv.Put("s3://jobs", nil)
	var versions []string
	for url, data := range sample.Unzip(t, "../../iceberg/testdata/tables.zip", "s3://lake/iceberg/") {
		if !strings.Contains(url, "/orders/") {
			continue
		}
		if srv.Put(url, data); strings.HasSuffix(url, ".metadata.json") {
			versions = append(versions, url)
		}
	}
	slices.Sort(versions)
	vended, own := keysFor(t, srv, "lake", "s3:GetObject"), keysFor(t, srv, "jobs", "s3:*")
	var version, expired atomic.Int64
	catalog := httptest.NewServer(&fakecatalog.Catalog{Answer: func(int) map[string]any {
		config := map[string]string{"s3.access-key-id": vended.AccessKeyID, "s3.secret-access-key": vended.SecretAccessKey, "s3.session-token": vended.SessionToken}
		if expired.Add(-1) >= 0 { // MinIO forgets a key that has expired
			config["s3.access-key-id"] = "FORGOTTEN"
		}
		return map[string]any{"metadata-location": versions[version.Load()], "storage-credentials": []map[string]any{{"prefix": "s3://lake/iceberg/orders", "config": config}}}
	}})
	defer catalog.Close()
	table := restcatalog.Table{URL: catalog.URL, Warehouse: fakecatalog.Warehouse, Name: fakecatalog.Table, Credential: fakecatalog.Credential}
	table.S3 = s3input.Config{Client: s3.New(srv.Client().Options(), func(o *s3.Options) { o.Credentials = credentials.StaticCredentialsProvider{Value: own} })}

	type change = tabular.Change[struct{ ID int64 }]
	var seen bytes.Buffer // all that leaves the process
	newInput := func() *inputformat.Input[change] {
		in, err := restcatalog.New(t.Context(), iceberg.Changes[struct{ ID int64 }]{}, table)
		must(t, err)
		in.Logger = slog.New(slog.NewTextHandler(&seen, &slog.HandlerOptions{Level: slog.LevelDebug}))
		t.Cleanup(func() { _ = in.Close() })
		return in
	}
	job := incremental.New(newInput(), "s3://jobs/state", func(_ context.Context, batch *incremental.Batch[change], rows *int) error {
		for c := range batch.Records() { // an error fails the run
			*rows += map[bool]int{true: 1, false: -1}[c.Kind.Adds()]
		}
		return nil
	})
	var rows int
	for i := range versions {
		version.Store(int64(i))
		var err error
		rows, err = job.Run(t.Context())
		must(t, err)
	}
	truth, err := os.ReadFile("../../iceberg/testdata/orders.jsonl")
	if must(t, err); rows != bytes.Count(truth, []byte("\n")) {
		t.Errorf("the changes leave %d rows", rows)
	}

	var plan bytes.Buffer
	must(t, inputformat.WriteSplits(io.MultiWriter(&plan, &seen), newInput().Splits(t.Context())))
	for split, err := range inputformat.ReadSplits(&plan) {
		must(t, err)
		expired.Store(1)
		got, err := sample.ReadSplits(newInput(), split)
		must(t, err)
		rows -= len(got)
		withoutCatalog := &inputformat.Input[change]{Store: job.Input.Store.(*restcatalog.Store).Store, Format: job.Input.Format}
		if _, err := sample.ReadSplits(withoutCatalog, split); !errors.Is(err, inputformat.ErrDenied) {
			t.Errorf("without the catalog: %v", err)
		}
	}
	if rows != 0 {
		t.Errorf("the workers have missed %d rows", rows)
	}

	state, err := srv.Store().Open(t.Context(), "s3://jobs/state")
	must(t, err)
	defer state.Close()
	_, err = io.Copy(&seen, state)
	must(t, err)
	for _, secret := range []string{vended.AccessKeyID, vended.SecretAccessKey, vended.SessionToken, "token-1", "client-secret"} {
		if strings.Contains(seen.String(), secret) {
			t.Errorf("%s is in %s", secret, &seen)
		}
	}
}
