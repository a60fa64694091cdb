// Package restcatalog reads an Iceberg table by its name in a REST catalog, such as Polaris, Unity, Glue or S3 Tables:
//
//	in, err := restcatalog.New(ctx, iceberg.Structs[Order]{}, restcatalog.Table{
//		URL: "https://polaris.example.com/api/catalog", Warehouse: "lake", Name: "sales.orders",
//		Credential: os.Getenv("CATALOG_CREDENTIAL"), Scope: "PRINCIPAL_ROLE:ALL",
//	})
//
// Each listing asks the catalog for the table's current metadata file, so a job that keeps running sees new commits.
//
// If the catalog hands out credentials, the table's directories are read with them, at the endpoint and in the region
// that the catalog names. The credentials are renewed five minutes before they expire, and at once if S3 says that
// they have expired. All other objects, such as a job's state and output, and all writes use your own credentials.
// Remote signing is not used.
//
// The catalog's credentials stay in the [Store]: they are in no split, state, log or error. So a worker in another
// process calls [New] itself, and opens its splits with that input. With the command, add --catalog and
// --table to --splits.
//
// The package is tested against an imitated catalog in front of MinIO, with MinIO's temporary credentials. It has not
// been run against Polaris, Unity, Glue or S3 Tables. It makes its own requests to the catalog, since the client of
// iceberg-go would add 50 MB to a program.
package restcatalog

import (
	"context"
	"net/http"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3input"
)

// A Table says where a table's catalog is, and how to sign in there. URL and Name are required.
type Table struct {
	// URL is the catalog's base URL, without /v1.
	URL string
	// Warehouse is the catalog's name for a group of namespaces. For S3 Tables it is the ARN of the table bucket.
	Warehouse string
	// Name has the namespaces and the table, with dots: sales.orders. Write a dot within a name with a backslash before it.
	Name string

	// Token is a bearer token.
	Token string
	// Credential is the "id:secret" of an OAuth2 client, and is exchanged for tokens at TokenURL. TokenURL defaults
	// to the catalog's /v1/oauth/tokens, and Scope to "catalog".
	Credential, TokenURL, Scope string
	// SigningName, if set, names an AWS service, and requests to the catalog are signed for that service with your
	// AWS credentials. Leave it empty for the usual URLs of Glue and S3 Tables, such as
	// https://s3tables.eu-west-1.amazonaws.com/iceberg, which imply it.
	SigningName string

	// HTTPClient, if set, makes the requests to the catalog.
	HTTPClient *http.Client
	// S3 is how to reach S3 with your own credentials. Its Endpoint, if set, overrides the catalog's endpoint.
	S3 s3input.Config
}

// New returns an input that reads a table with a format of package iceberg. It loads the table from the catalog at
// once. The error is [inputformat.ErrNotFound] if the catalog has no such table, and [inputformat.ErrDenied] if it
// denies access.
func New[T any](ctx context.Context, format inputformat.Format[T], table Table) (*inputformat.Input[T], error) {
	store, err := NewStore(ctx, table)
	if err != nil {
		return nil, err
	}
	return &inputformat.Input[T]{Store: store, Format: format, Paths: []string{store.Path()}}, nil
}
