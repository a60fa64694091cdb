package s3input_test

import (
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3input"
)

// unless refuses each request that lacks something.
func unless(has func(*http.Request) bool, refusal http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if has(r) {
			healthy(w, r)
		} else {
			refusal(w, r)
		}
	}
}

func hasHeader(name string) func(*http.Request) bool {
	return func(r *http.Request) bool { return r.Header.Get(name) != "" }
}

func isUnsigned(r *http.Request) bool { return r.Header.Get("Authorization") == "" }

func toHost(host string) func(*http.Request) bool {
	return func(r *http.Request) bool { return r.Host == host }
}

func TestFollowingTheAdviceMendsTheError(t *testing.T) {
	type config = s3input.Config
	const endpoint = "https://store.test"
	denied := reply(403, code("AccessDenied"))
	inAuto := func(r *http.Request) bool {
		_, region := scope(r)
		return region == "auto"
	}
	noVersions := func(r *http.Request) bool { return !r.URL.Query().Has("versions") }
	lacksKey := complaint("InvalidRequest", "The object was stored using a form of Server Side Encryption.")
	t.Setenv("AWS_CONFIG_FILE", tempFile(t, "[profile broken]\ncredential_process = false\n[profile good]\naws_access_key_id = id\naws_secret_access_key = s\n"))
	// The values that a remedy leaves to the user.
	chosen := map[string]any{"Profile": "good", "Endpoint": endpoint, "Region": "auto", "OnRequest": s3input.CustomerKey(make([]byte, 32))}

	for name, c := range map[string]struct {
		config    config
		operation string
		server    http.HandlerFunc
		field     string
	}{
		"no credentials, public": {config{Profile: "broken"}, "Stat", healthy, "Anonymous"},
		"no credentials":         {config{Profile: "broken"}, "Stat", healthy, "Profile"},
		"expired, public":        {config{}, "Stat", unless(isUnsigned, expired), "Anonymous"},
		"not public":             {config{Anonymous: true}, "Stat", unless(hasHeader("Authorization"), denied), "Anonymous"},
		"requester pays":         {config{}, "Stat", unless(hasHeader("X-Amz-Request-Payer"), denied), "RequesterPays"},
		"a key of elsewhere":     {config{}, "Stat", unless(toHost("store.test"), reply(403, code("InvalidAccessKeyId"))), "Endpoint"},
		"a bucket of elsewhere":  {config{}, "List", unless(toHost("store.test"), reply(404, code("NoSuchBucket"))), "Endpoint"},
		"unknown region":         {config{Endpoint: endpoint}, "Stat", unless(inAuto, reply(400, code("InvalidRegionName"))), "Region"},
		"path style forbidden":   {config{Endpoint: endpoint}, "Stat", unless(toHost("lake.store.test"), reply(403, code("SecondLevelDomainForbidden"))), "VirtualHost"},
		"host not understood":    {config{Endpoint: endpoint, VirtualHost: true}, "Get", unless(toHost("store.test"), reply(404, code("NoSuchBucket"))), "VirtualHost"},
		"versions denied":        {config{PinVersions: true}, "List", unless(noVersions, denied), "PinVersions"},
		"versions unknown":       {config{PinVersions: true}, "List", unless(noVersions, reply(501, code("NotImplemented"))), "PinVersions"},
		"encrypted":              {config{}, "Stat", unless(hasHeader("X-Amz-Server-Side-Encryption-Customer-Key"), reply(400, lacksKey)), "OnRequest"},
	} {
		t.Run(name, func(t *testing.T) {
			followAdvice(t, c.config, c.field, chosen[c.field], func(with config) error {
				return operations[c.operation](t.Context(), routed(t, with, c.server), "lake")
			})
		})
	}
	t.Run("host not found", func(t *testing.T) {
		followAdvice(t, config{Endpoint: endpoint, VirtualHost: true}, "VirtualHost", nil, func(with config) error {
			return operations["Get"](t.Context(), routed(t, with, healthy), "unknown")
		})
	})
}

var flag = regexp.MustCompile(`(^|\s)--[a-z]`)

// followAdvice wants try to fail with a remedy for a field, and to succeed once that is applied.
func followAdvice(t *testing.T, c s3input.Config, field string, chosen any, try func(s3input.Config) error) {
	err := try(c)
	remedies := inputformat.Remedies(err)
	i := slices.IndexFunc(remedies, func(r inputformat.Remedy) bool { return r.Field == field })
	if i < 0 || flag.MatchString(err.Error()) {
		t.Fatalf("got %v, want advice on %s", err, field)
	}
	t.Log(err)
	value := remedies[i].Value
	if value == nil {
		value = chosen
	}
	reflect.ValueOf(&c).Elem().FieldByName(field).Set(reflect.ValueOf(value))
	must(t, try(c))
}

func TestNoAdviceOnSettingsThatAClientOverrides(t *testing.T) {
	err := operations["Get"](t.Context(), ownClient(t, offline(reply(403, code("InvalidAccessKeyId"))), nil), "lake")
	if len(inputformat.Remedies(err)) > 0 || !strings.Contains(err.Error(), "InvalidAccessKeyId") {
		t.Errorf("got %v", err)
	}
}
