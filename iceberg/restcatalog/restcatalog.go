// Package restcatalog reads an Iceberg table by its name in a REST catalog, such as Polaris, Unity, Glue or S3 Tables:
//
//	in, err := restcatalog.New(ctx, iceberg.Structs[Order]{}, restcatalog.Table{
//		URL: "https://polaris.example.com/api/catalog", Warehouse: "lake", Name: "sales.orders",
//		Credential: os.Getenv("CATALOG_CREDENTIAL"), Scope: "PRINCIPAL_ROLE:ALL",
//	})
//
// Each listing asks the catalog for the table's current metadata file, so a job that keeps running sees new commits.
//
// If the catalog hands out credentials for the table's files, those files are read with them, and they are renewed before
// they expire. They stay in the [Store]: no split, state, log or error has them. So a worker in another process makes its own
// input with New, and then opens its splits. All other objects, such as a job's state and output, are reached with your own credentials.
//
// This package makes its two kinds of request itself, since the client of iceberg-go would add 50 MB to a program.
package restcatalog

import (
	"context"
	"net/http"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3input"
)

// A Table says where a table's catalog is, and how to sign in there. URL and Name are needed.
type Table struct {
	// URL is the catalog's, without /v1.
	URL string
	// Warehouse is the catalog's name for a group of namespaces. For S3 Tables it is the ARN of the table bucket.
	Warehouse string
	// Name has the namespaces and the table, with dots: sales.orders. Write a dot within a name with a backslash before it.
	Name string

	// Token is a bearer token.
	Token string
	// Credential is "id:secret" of an OAuth2 client, which is traded for tokens. That happens at TokenURL,
	// by default the catalog's /v1/oauth/tokens, and for a Scope that is "catalog" by default.
	Credential, TokenURL, Scope string
	// SigningName, if set, has requests signed with your AWS credentials for that service. It is
	// known for a URL such as https://s3tables.eu-west-1.amazonaws.com/iceberg, and for Glue's.
	SigningName string

	// HTTPClient, if set, makes the requests to the catalog.
	HTTPClient *http.Client
	// S3 is how to reach S3 with your own credentials. Its Endpoint outranks any that the catalog names.
	S3 s3input.Config
}

// New returns the input of a table, for a format of package iceberg. It asks the catalog, and
// fails with [inputformat.ErrNotFound] or [inputformat.ErrDenied] if the catalog says so.
func New[T any](ctx context.Context, format inputformat.Format[T], table Table) (*inputformat.Input[T], error) {
	store, err := NewStore(ctx, table)
	if err != nil {
		return nil, err
	}
	return &inputformat.Input[T]{Store: store, Format: format, Paths: []string{store.Path()}}, nil
}
