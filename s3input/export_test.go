package s3input

import "net/http"

// Transport lets a test route the store's connections.
func (s *Store) Transport() *http.Transport { return s.pool.Transport.(*http.Transport) }
