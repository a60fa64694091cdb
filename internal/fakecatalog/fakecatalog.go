// Package fakecatalog imitates an Iceberg REST catalog of one table, for tests.
package fakecatalog

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
)

// What the catalog answers to.
const (
	Warehouse  = "my lake"
	Table      = `sales.eu.my orders\.v2`
	Credential = "reader:client-secret"

	tablePath = "/v1/lakes/a%2Fb/namespaces/sales%1Feu/tables/my%20orders.v2"
)

// A Catalog is an [http.Handler].
type Catalog struct {
	// Answer returns the table's LoadTableResult for the n'th request, counted from 1.
	Answer func(n int) map[string]any

	mu            sync.Mutex
	tokens, loads int
}

// Revoke ends the present token. The next one that a client gets is "token-N", where N counts from 1.
func (c *Catalog) Revoke() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tokens++
}

func (c *Catalog) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	answer := func(status int, body any) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(body) // the client will notice
	}
	refuse := func(status int, message string) {
		answer(status, map[string]any{"error": map[string]any{"message": message, "code": status}})
	}
	token := fmt.Sprint("token-", c.tokens+1)
	switch path, credential := r.URL.EscapedPath(), r.PostFormValue("client_id")+":"+r.PostFormValue("client_secret"); {
	case path == "/v1/oauth/tokens" && credential == Credential:
		answer(http.StatusOK, map[string]any{"access_token": token, "token_type": "bearer", "expires_in": 3600})
	case path == "/v1/oauth/tokens":
		answer(http.StatusUnauthorized, map[string]any{"error": "invalid_client", "error_description": "no client is " + credential})
	case r.Header.Get("Authorization") != "Bearer "+token:
		refuse(http.StatusUnauthorized, "not signed in by "+r.Header.Get("Authorization"))
	case path == "/v1/config" && r.FormValue("warehouse") == Warehouse:
		answer(http.StatusOK, map[string]any{"defaults": map[string]string{"prefix": "other"}, "overrides": map[string]string{"prefix": "lakes/a%2Fb"}})
	case path == tablePath && r.Header.Get("X-Iceberg-Access-Delegation") == "vended-credentials":
		c.loads++
		answer(http.StatusOK, c.Answer(c.loads))
	default:
		refuse(http.StatusNotFound, "there is no "+path)
	}
}
