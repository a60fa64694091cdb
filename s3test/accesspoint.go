package s3test

import (
	"context"
	"net"
	"net/http"
	"strings"
)

const (
	account = "123456789012"
	// hostMark stands between an access point's name and the endpoint's host.
	hostMark = "-" + account + "."
)

// AccessPoint returns the URL of an access point to a bucket, such as
// s3://arn:aws:s3:us-east-1:123456789012:accesspoint/lake. Add a slash and a key to read through
// the access point. Its host name is made up, so only the store from [Server.Store] can reach it.
func (s *Server) AccessPoint(bucket string) string {
	return "s3://arn:aws:s3:" + region + ":" + account + ":accesspoint/" + bucket
}

// routeToServer makes a transport dial the server for an access point's host.
func (s *Server) routeToServer(t *http.Transport) {
	t.Proxy = nil
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if strings.Contains(address, hostMark) {
			address = s.http.Listener.Addr().String()
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
}

// resolveAccessPoint moves an access point's bucket from the host into the path.
func resolveAccessPoint(r *http.Request) {
	bucket, _, ok := strings.Cut(r.Host, hostMark)
	if ok {
		r.URL.Path, r.URL.RawPath = "/"+bucket+r.URL.Path, ""
	}
}
