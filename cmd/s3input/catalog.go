package main

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/iceberg/restcatalog"
	"github.com/inputformat/inputformat/s3input"
)

// Secrets come from the environment, since other users of a machine can see a command's arguments.
const tokenVariable, credentialVariable = "S3INPUT_CATALOG_TOKEN", "S3INPUT_CATALOG_CREDENTIAL"

func registerCatalog(f flagSet, t *restcatalog.Table) {
	f.StringVar(&t.URL, "catalog", "", "read --table from the Iceberg REST catalog at `URL`, signed in with $"+tokenVariable+" or $"+credentialVariable+" (id:secret)")
	f.StringVar(&t.Name, "table", "", "with --catalog, the table's `NAME`, such as sales.orders, in place of PATHs")
	f.StringVar(&t.Warehouse, "warehouse", "", "with --catalog, the `NAME` of the warehouse, or the ARN of a table bucket")
	f.StringVar(&t.TokenURL, "catalog-token-url", "", "with --catalog, the `URL` at which the credential is traded for tokens")
	f.StringVar(&t.Scope, "catalog-scope", "", "with --catalog, the OAuth2 `SCOPE` (default catalog)")
	f.about("Reaching a catalog")
}

// checkCatalog has a table in a catalog read as Iceberg.
func (o *options) checkCatalog(paths []string) error {
	switch {
	case o.catalog.URL == "" && slices.ContainsFunc([]string{"catalog", "table", "warehouse", "catalog-token-url", "catalog-scope"}, o.flags.Changed):
		return errors.New("--table, --warehouse, --catalog-token-url and --catalog-scope need --catalog and its URL")
	case o.catalog.URL == "":
		return nil
	case o.catalog.Name == "" || len(paths)+len(o.manifests) > 0:
		return errors.New("--catalog needs --table, which takes the place of PATHs and manifests")
	case o.name != "auto" && o.name != "iceberg":
		return errors.New("--catalog is only for --format iceberg")
	}
	o.name = "iceberg"
	return nil
}

// connect gives an input its store, and the path of any table in a catalog.
func connect[T any](ctx context.Context, o *options, in *inputformat.Input[T]) error {
	o.s3.LocalFiles = true
	if o.catalog.URL == "" {
		store, err := s3input.NewStore(ctx, o.s3)
		in.Store = store
		return err
	}
	o.catalog.S3, o.catalog.Token, o.catalog.Credential = o.s3, os.Getenv(tokenVariable), os.Getenv(credentialVariable)
	store, err := restcatalog.NewStore(ctx, o.catalog)
	if err == nil {
		in.Store, in.Paths = store, []string{store.Path()}
	}
	return err
}
