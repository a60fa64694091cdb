package s3input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"

	"github.com/inputformat/inputformat"
)

const (
	// The SDK keeps 10 idle connections, so each wave of requests would dial anew.
	idleConnections = 512
	idleTimeout     = 15 * time.Second // S3 drops them after about 20 s
	dialTimeout     = 4 * time.Second
	// Credentials are renewed this long before they expire.
	expiryWindow = 5 * time.Minute
)

func defaultClient(ctx context.Context, c Config) (*s3.Client, error) {
	options := []func(*config.LoadOptions) error{
		config.WithRegion(c.Region),
		config.WithSharedConfigProfile(c.Profile),
		config.WithLogger(logging.Nop{}),
		config.WithCredentialsCacheOptions(func(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = expiryWindow }),
	}
	if c.Anonymous {
		options = append(options, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	}
	cfg, err := config.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return nil, fmt.Errorf("loading the AWS configuration: %w", err)
	}
	client := s3.NewFromConfig(cfg, func(o *s3.Options) {
		o.Region = cmp.Or(o.Region, "us-east-1")
		o.UseARNRegion = true
		if c.Endpoint != "" {
			o.BaseEndpoint = &c.Endpoint
		}
		if o.BaseEndpoint == nil {
			return
		}
		// The URL may hold a password, so the error does not repeat it.
		endpoint, parseErr := url.Parse(*o.BaseEndpoint)
		if parseErr != nil || endpoint.Host == "" || endpoint.User != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
			err = errors.New("the endpoint must be a URL such as http://localhost:9000, with no user name")
			return
		}
		// Outside AWS, bucket.host seldom resolves.
		o.UsePathStyle = !strings.HasSuffix(endpoint.Hostname(), ".amazonaws.com")
	})
	return client, err
}

// widePool returns a copy of the SDK's own HTTP client that is fit for many
// parallel requests, or nil if the client is the caller's.
func widePool(client s3.HTTPClient) *http.Client {
	buildable, ok := client.(*awshttp.BuildableClient)
	if !ok {
		return nil
	}
	transport := buildable.GetTransport()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = idleConnections, idleConnections
	transport.IdleConnTimeout = idleTimeout
	if dial := transport.DialContext; dial != nil {
		transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, dialTimeout)
			defer cancel()
			return dial(ctx, network, address)
		}
	}
	return &http.Client{
		Transport: transport,
		Timeout:   buildable.GetTimeout(),
		// A redirect names the bucket's region, which the store follows itself.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// audible keeps an answer that the SDK reads for us, and that is only slow, from
// being taken for a stall.
type audible struct{ s3.HTTPClient }

func (c audible) Do(r *http.Request) (*http.Response, error) {
	response, err := c.HTTPClient.Do(r)
	if err == nil {
		inputformat.Alive(r.Context())
		response.Body = audibleBody{response.Body, r.Context()}
	}
	return response, err
}

type audibleBody struct {
	io.ReadCloser
	ctx context.Context
}

func (b audibleBody) Read(p []byte) (int, error) {
	defer inputformat.Alive(b.ctx)
	return b.ReadCloser.Read(p)
}
