package s3input

import (
	"context"
	"net/http"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/local"
)

// Store is the [inputformat.Store] for S3. It is safe for concurrent use.
//
// Its requests use HTTP/1.1. HTTP/2 would put all requests on one connection, and if that
// connection went silent, so would every retry.
type Store struct {
	config      Config
	client      *s3.Client
	pool        *http.Client            // nil if the connections are the caller's
	credentials aws.CredentialsProvider // nil if anonymous
	payer       types.RequestPayer
	directories *directories
	buckets     sync.Map // name → *bucket
}

// NewStore returns a store with the settings in c. It makes no request, so missing credentials show
// only when the store is used. It fails if the AWS configuration cannot be loaded, or if the
// endpoint is not an HTTP or HTTPS URL.
func NewStore(ctx context.Context, c Config) (*Store, error) {
	client := c.Client
	if client == nil {
		var err error
		client, err = defaultClient(ctx, c)
		if err != nil {
			return nil, err
		}
	}
	options := client.Options()
	s := &Store{
		config: c, client: client, pool: widePool(options.HTTPClient),
		credentials: keep(options.Credentials), directories: newDirectories(options),
	}
	if c.RequesterPays {
		s.payer = types.RequestPayerRequester
	}
	return s, nil
}

// Client returns the store's client, for writing results with.
func (s *Store) Client() *s3.Client { return s.client }

// Close drops idle connections. The store remains usable.
func (s *Store) Close() error {
	if s.pool != nil {
		s.pool.CloseIdleConnections()
	}
	return nil
}

// Open returns a reader of the object at url, whose key is taken literally.
func (s *Store) Open(ctx context.Context, url string) (*inputformat.RangeReader, error) {
	return inputformat.OpenObject(ctx, s, url, inputformat.Tuning{})
}

func (s *Store) servesLocally(url string) bool {
	return s.config.LocalFiles && strings.HasPrefix(url, local.Scheme)
}
