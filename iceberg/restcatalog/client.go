package restcatalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/inputformat/inputformat"
)

// maxAnswer is far more than a table's metadata takes without its old snapshots.
const maxAnswer = 64 << 20

// A client asks a catalog about one table. It belongs to one goroutine at a time.
type client struct {
	Table
	http   http.Client
	own    s3.Options // with the credentials that sign
	region string     // to sign for
	names  []string

	tableURL string        // "" until the catalog's configuration is known
	token    *oauth2.Token // that the Credential was traded for, or nil
}

var (
	awsHost  = regexp.MustCompile(`^(s3tables|glue)(?:-fips)?\.([-a-z0-9]+)\.(?:amazonaws\.com(?:\.cn)?|api\.aws)$`)
	namePart = regexp.MustCompile(`(?s)(?:\\.|[^.\\])+`)
	escaped  = regexp.MustCompile(`(?s)\\(.)`)
)

func newClient(t Table, own s3.Options) (*client, error) {
	c := &client{Table: t, http: *cmp.Or(t.HTTPClient, http.DefaultClient), own: own, region: own.Region, names: namePart.FindAllString(t.Name, -1)}
	// A redirect would take a secret along.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.URL = strings.TrimSuffix(strings.TrimSuffix(t.URL, "/"), "/v1")
	c.TokenURL = cmp.Or(t.TokenURL, c.URL+"/v1/oauth/tokens")
	switch {
	case hostOf(c.URL) == "" || hostOf(c.TokenURL) == "": // either may hold a password, so the error does not repeat it
		return nil, errors.New("a catalog needs URLs such as https://example.com/api/catalog, with no user name and no query")
	case len(c.names) < 2 || strings.Join(c.names, ".") != t.Name:
		return nil, fmt.Errorf("a table in a catalog needs a name such as sales.orders, and not %.200q", t.Name)
	case t.Token != "" && t.Credential != "":
		return nil, errors.New("sign in to a catalog with a token or with a client's credential, and not with both")
	}
	if m := awsHost.FindStringSubmatch(hostOf(c.URL)); m != nil {
		c.SigningName, c.region = cmp.Or(c.SigningName, m[1]), m[2]
	}
	return c, nil
}

// hostOf returns "" for a URL that is not a plain one of the web.
func hostOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.User != nil || u.RawQuery != "" {
		return ""
	}
	return u.Hostname()
}

// properties are settings, as a catalog gives them.
type properties map[string]string

// An answer is what a catalog says of a table.
type answer struct {
	MetadataLocation string `json:"metadata-location"`
	Metadata         struct {
		Location   string
		Properties struct {
			DataPath string `json:"write.data.path"`
		}
	}
	Config      properties
	Credentials []struct {
		Prefix string
		Config properties
	} `json:"storage-credentials"`
}

// loadTable makes one attempt, as a store does.
func (c *client) loadTable(ctx context.Context) (*answer, error) {
	if c.tableURL == "" {
		if err := c.configure(ctx); err != nil {
			return nil, err
		}
	}
	a := new(answer)
	return a, c.get(ctx, c.tableURL+"?snapshots=refs", a)
}

func (c *client) configure(ctx context.Context) error {
	var config struct{ Defaults, Overrides properties }
	address := c.URL + "/v1/config"
	if c.Warehouse != "" {
		address += "?warehouse=" + strings.ReplaceAll(url.QueryEscape(c.Warehouse), "+", "%20")
	}
	if err := c.get(ctx, address, &config); err != nil {
		return err
	}
	setting := func(key string) string { return cmp.Or(config.Overrides[key], config.Defaults[key]) }
	var names []string
	for _, name := range c.names { // a catalog in Java takes a plus for a space
		names = append(names, strings.ReplaceAll(url.QueryEscape(escaped.ReplaceAllString(name, "$1")), "+", "%20"))
	}
	last, base := len(names)-1, strings.TrimSuffix(c.URL+"/v1/"+strings.Trim(setting("prefix"), "/"), "/")
	c.tableURL = base + "/namespaces/" + strings.Join(names[:last], cmp.Or(setting("namespace-separator"), "%1F")) + "/tables/" + names[last]
	return nil
}

// get asks once more if a token that it was given has been refused.
func (c *client) get(ctx context.Context, address string, to any) error {
	hadToken := c.token.Valid()
	err := c.getOnce(ctx, address, to)
	if hadToken && errors.Is(err, inputformat.ErrDenied) {
		c.token = nil
		err = c.getOnce(ctx, address, to)
	}
	return cmp.Or(ctx.Err(), err)
}

func (c *client) getOnce(ctx context.Context, address string, to any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	req.Header.Set("Accept", "application/json")
	req.Header.Set("X-Iceberg-Access-Delegation", "vended-credentials")
	if err := c.signIn(ctx, req); err != nil {
		return err
	}
	response, err := c.http.Do(req)
	if err != nil {
		return unreachable(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	switch {
	case err != nil:
		return fmt.Errorf("%w: the catalog's answer: %w", inputformat.ErrInterrupted, err)
	case response.StatusCode != http.StatusOK:
		var said struct {
			Error   struct{ Message string }
			Message string // as AWS has it
		}
		_ = json.Unmarshal(body, &said) // the status will do
		return c.refusal("the catalog", response.StatusCode, cmp.Or(said.Error.Message, said.Message), req.Header.Get("X-Amz-Security-Token"))
	case len(body) == maxAnswer:
		return fmt.Errorf("%w: the catalog's answer has more than %d bytes", inputformat.ErrTooLarge, maxAnswer)
	case json.Unmarshal(body, to) != nil: // whose error might quote a secret
		return fmt.Errorf("%w: the answer is not that of an Iceberg REST catalog; check its URL", inputformat.ErrUnsupported)
	}
	return nil
}

func (c *client) signIn(ctx context.Context, req *http.Request) (err error) {
	switch {
	case c.Token != "":
		req.Header.Set("Authorization", "Bearer "+strings.TrimSpace(c.Token))
	case c.Credential != "":
		if !c.token.Valid() {
			c.token, err = c.fetchToken(ctx)
		}
		if err == nil {
			req.Header.Set("Authorization", "Bearer "+c.token.AccessToken)
		}
	case c.SigningName != "":
		return c.sign(ctx, req)
	}
	return err
}

func (c *client) sign(ctx context.Context, req *http.Request) error {
	const emptyBody = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855" // its SHA-256
	if c.own.Credentials == nil {
		return fmt.Errorf("%w: this catalog needs AWS credentials", inputformat.ErrDenied)
	}
	keys, err := c.own.Credentials.Retrieve(ctx)
	if err != nil {
		return fmt.Errorf("%w: this catalog needs AWS credentials: %w", inputformat.ErrDenied, err)
	}
	req.Header.Set("X-Amz-Content-Sha256", emptyBody)
	return v4.NewSigner().SignHTTP(ctx, keys, req, emptyBody, c.SigningName, c.region, time.Now())
}

// clientAndSecret takes a credential without a colon for a secret, as Iceberg's own clients do.
func (c *client) clientAndSecret() (id, secret string) {
	id, secret, hasID := strings.Cut(strings.TrimSpace(c.Credential), ":")
	if !hasID {
		return "", id
	}
	return id, secret
}

func (c *client) fetchToken(ctx context.Context) (*oauth2.Token, error) {
	config := clientcredentials.Config{TokenURL: c.TokenURL, Scopes: []string{cmp.Or(c.Scope, "catalog")}, AuthStyle: oauth2.AuthStyleInParams}
	config.ClientID, config.ClientSecret = c.clientAndSecret()
	token, err := config.Token(context.WithValue(ctx, oauth2.HTTPClient, &c.http))
	refused, isRefused := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case err == nil:
		return token, nil
	case isRefused && refused.Response.StatusCode == http.StatusBadRequest: // as for a wrong scope
		refused.Response.StatusCode = http.StatusUnauthorized
		fallthrough
	case isRefused:
		return nil, c.refusal("the server of tokens", refused.Response.StatusCode, strings.TrimSpace(refused.ErrorCode+" "+refused.ErrorDescription), "")
	case errors.As(err, new(*url.Error)):
		return nil, unreachable(err)
	}
	return nil, fmt.Errorf("%w: the answer of %s has no token", inputformat.ErrDenied, c.TokenURL)
}

func unreachable(err error) error {
	return fmt.Errorf("%w: %w; check the catalog's URL and the network", inputformat.ErrUnreachable, err)
}

// refusal returns the error for a status. A server may repeat a secret in its message, so those are taken out.
func (c *client) refusal(who string, status int, message, awsToken string) error {
	_, secret := c.clientAndSecret()
	for _, hidden := range []string{strings.TrimSpace(c.Token), secret, cmp.Or(c.token, &oauth2.Token{}).AccessToken, awsToken} {
		if hidden != "" {
			message = strings.ReplaceAll(message, hidden, "(secret)")
		}
	}
	const tokenExpired = 419
	kind := inputformat.ErrUnsupported
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == tokenExpired:
		kind = inputformat.ErrDenied
	case status == http.StatusNotFound:
		kind = inputformat.ErrNotFound
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		kind = inputformat.ErrUnavailable
	}
	return fmt.Errorf("%w: %s answers %d %s for the table %q: %.300q", kind, who, status, http.StatusText(status), c.Name, message)
}
