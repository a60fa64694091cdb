package s3input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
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
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(onlyHTTP1)),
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
		var host string
		host, err = endpointHost(*o.BaseEndpoint)
		// Outside AWS, bucket.host seldom resolves.
		o.UsePathStyle = !isAWS(host) && !c.VirtualHost
	})
	return client, err
}

func endpointHost(endpoint string) (string, error) {
	u, err := url.Parse(endpoint)
	isWeb := err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
	if !isWeb || u.User != nil {
		// The URL may hold a password, so the error does not repeat it.
		return "", errors.New("the endpoint must be a URL such as http://localhost:9000, with no user name")
	}
	return u.Hostname(), nil
}

// onlyHTTP1 gives each request a connection of its own. HTTP/2 puts them all on
// one, and when that goes silent, so does every retry.
func onlyHTTP1(t *http.Transport) {
	t.Protocols = new(http.Protocols)
	t.Protocols.SetHTTP1(true)
	// A transport that was cloned has HTTP/2 set up already.
	t.TLSNextProto = nil
	if t.TLSClientConfig != nil {
		t.TLSClientConfig.NextProtos = nil
	}
}

// widePool returns a copy of the SDK's own HTTP client that is fit for many
// parallel requests, or nil if the client is the caller's.
func widePool(client s3.HTTPClient) *http.Client {
	buildable, ok := client.(*awshttp.BuildableClient)
	if !ok {
		return nil
	}
	transport := buildable.GetTransport()
	onlyHTTP1(transport)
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
		// A redirected request must be signed anew, so the store follows it itself.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
