package s3test

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/xml"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"
)

// A label is what S3 says of an object, where gofakes3 would say otherwise.
type label struct {
	etag     string
	modified time.Time
}

// The caller holds storing for the next three.

// md5Of is empty if there is no such object.
func (s *Server) md5Of(bucket, key string) string {
	o, err := s.backend.HeadObject(bucket, key)
	if err != nil {
		return ""
	}
	return `"` + hex.EncodeToString(o.Hash) + `"`
}

// labelOf goes by gofakes3's ETag, so that each version keeps its own.
func (s *Server) labelOf(bucket, key, md5 string) label {
	return cmp.Or(s.labels[[3]string{bucket, key, md5}], label{etag: md5})
}

// relabel is for an object that has just been stored.
func (s *Server) relabel(bucket, key string, l label) {
	md5 := s.md5Of(bucket, key)
	l.etag = cmp.Or(l.etag, md5)
	s.labels[[3]string{bucket, key, md5}] = l
	s.setArchive("s3://"+bucket+"/"+key, 0)
}

func (l label) apply(header http.Header) {
	if !l.modified.IsZero() {
		header.Set("ETag", l.etag)
		header.Set("Last-Modified", l.modified.UTC().Format(http.TimeFormat))
	}
}

// write serves a request that changes an object, or is a step of its multipart upload.
func (s *Server) write(w http.ResponseWriter, r *http.Request, bucket, key string) {
	s.count(&s.stats.Writes, 1)
	body, err := io.ReadAll(r.Body) // a slow client must not hold up the others
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	fate, answer := s.drawForWrite(), httptest.NewRecorder()
	if fate.fault == fail {
		writeError(w, http.StatusInternalServerError, "InternalError")
		return
	}
	if fate.IgnoreWriteConditions {
		takeConditions(r)
	}
	s.carryOut(answer, r, bucket, key)
	if fate.fault == loseAnswer {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = w.Write(answer.Body.Bytes()) // the client may have left
}

// takeConditions keeps them from gofakes3, which knows no ETag but the MD5.
func takeConditions(r *http.Request) (ifMatch, ifNoneMatch string) {
	defer r.Header.Del("If-Match")
	defer r.Header.Del("If-None-Match")
	return strings.Trim(r.Header.Get("If-Match"), `"`), r.Header.Get("If-None-Match")
}

func (s *Server) carryOut(answer *httptest.ResponseRecorder, r *http.Request, bucket, key string) {
	s.storing.Lock()
	defer s.storing.Unlock()
	present := strings.Trim(s.labelOf(bucket, key, s.md5Of(bucket, key)).etag, `"`)
	switch ifMatch, ifNoneMatch := takeConditions(r); {
	case ifMatch != "" && present == "":
		writeError(answer, http.StatusNotFound, "NoSuchKey")
		return
	case ifMatch != "" && ifMatch != "*" && ifMatch != present, ifNoneMatch != "" && present != "":
		writeError(answer, http.StatusPreconditionFailed, "PreconditionFailed")
		return
	}
	s.fake.ServeHTTP(answer, r)

	var result struct {
		ETag     string
		UploadID string `xml:"UploadId"`
	}
	_ = xml.Unmarshal(answer.Body.Bytes(), &result) // most answers have no body
	switch query := r.URL.Query(); {
	case answer.Code != http.StatusOK:
	case query.Has("uploads"):
		s.uploads[result.UploadID] = time.Now()
	case query.Has("uploadId") && r.Method == http.MethodPost:
		s.relabel(bucket, key, label{etag: result.ETag, modified: s.uploads[query.Get("uploadId")]})
	case !query.Has("uploadId") && r.Method == http.MethodPut:
		s.relabel(bucket, key, label{modified: time.Now()})
	}
}
