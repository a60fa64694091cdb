package s3test

import (
	"cmp"
	"encoding/hex"
	"encoding/xml"
	"iter"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/johannesboyne/gofakes3"
)

type listResult struct {
	XMLName               xml.Name `xml:"ListBucketResult"`
	Name                  string
	KeyCount              int
	IsTruncated           bool
	NextContinuationToken string `xml:",omitempty"`
	EncodingType          string `xml:",omitempty"`
	Contents              []listedObject
	CommonPrefixes        []listedPrefix
}

type listedObject struct {
	Key, LastModified, ETag string
	Size                    int64
	StorageClass            string
	RestoreStatus           *restoreStatus
}

type restoreStatus struct {
	IsRestoreInProgress bool
	RestoreExpiryDate   string
}

type listedPrefix struct{ Prefix string }

// entry is an object, or with no content a directory.
type entry struct {
	name    string
	content *gofakes3.Content
}

// list answers ListObjectsV2. A token is the last name given out and a serial
// number, which keeps the tokens of empty pages apart.
func (s *Server) list(out *response, query url.Values, bucket string) {
	if exists, _ := s.backend.BucketExists(bucket); !exists {
		writeError(out.ResponseWriter, http.StatusNotFound, "NoSuchBucket")
		return
	}
	limit := cmp.Or(out.PageSize, 1000)
	if n, err := strconv.Atoi(query.Get("max-keys")); err == nil {
		limit = min(limit, n)
	}
	if out.fault == emptyPage {
		limit = 0
	}
	after, serial := query.Get("start-after"), 0
	if out.Unordered {
		after = ""
	}
	if name, number, ok := strings.Cut(query.Get("continuation-token"), "."); ok {
		decoded, _ := hex.DecodeString(name)
		after = string(decoded)
		serial, _ = strconv.Atoi(number)
	}

	entries := s.entries(bucket, query.Get("prefix"), query.Get("delimiter"), after)
	if out.Unordered { // backwards
		all := slices.Collect(s.entries(bucket, query.Get("prefix"), query.Get("delimiter"), ""))
		slices.Reverse(all)
		entries = slices.Values(slices.DeleteFunc(all, func(e entry) bool { return after != "" && e.name >= after }))
	}
	s.storing.RLock()
	result := listResult{Name: bucket, EncodingType: query.Get("encoding-type")}
	for e := range entries {
		if result.KeyCount == limit {
			result.IsTruncated = true
			result.NextContinuationToken = hex.EncodeToString([]byte(after)) + "." + strconv.Itoa(serial+1)
			break
		}
		after = e.name
		if e.content != nil {
			label := s.labelOf(bucket, e.name, e.content.ETag)
			e.content.ETag, e.content.LastModified.Time = label.etag, cmp.Or(label.modified, e.content.LastModified.Time)
		}
		result.add(e, s.archiveOf(bucket, e.name))
	}
	s.storing.RUnlock()
	body, err := xml.Marshal(result)
	must(err)
	out.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = out.Write(body) // it aborts the handler in place of failing
}

func (r *listResult) add(e entry, state archiveState) {
	r.KeyCount++
	if r.EncodingType == "url" {
		e.name = strings.ReplaceAll(url.QueryEscape(e.name), "%2F", "/")
	}
	if e.content == nil {
		r.CommonPrefixes = append(r.CommonPrefixes, listedPrefix{e.name})
		return
	}
	o := listedObject{Key: e.name, ETag: e.content.ETag, Size: e.content.Size, StorageClass: "STANDARD"}
	o.LastModified = e.content.LastModified.UTC().Truncate(time.Millisecond).Format(time.RFC3339Nano)
	if state != 0 {
		o.StorageClass = "GLACIER"
	}
	if state == restored {
		o.RestoreStatus = &restoreStatus{RestoreExpiryDate: "2100-01-01T00:00:00Z"}
	}
	r.Contents = append(r.Contents, o)
}

// entries yields what sorts after a name. As on S3, a directory that does not is
// left out with all it holds.
func (s *Server) entries(bucket, prefix, delimiter, after string) iter.Seq[entry] {
	return func(yield func(entry) bool) {
		marker := after
		if prefix > after { // just before the prefix: valid UTF-8 never holds 0xff
			marker = prefix[:len(prefix)-1] + string([]byte{max(prefix[len(prefix)-1], 1) - 1, math.MaxUint8})
		}
		for more := true; more; {
			page, err := s.backend.ListBucket(bucket, nil, gofakes3.ListBucketPage{Marker: marker, MaxKeys: 64})
			if err != nil {
				return // the bucket has just been deleted
			}
			more = page.IsTruncated
			for _, content := range page.Contents {
				if content.Key <= marker {
					continue
				}
				below, inside := strings.CutPrefix(content.Key, prefix)
				if !inside {
					return
				}
				e := entry{content.Key, content}
				marker = e.name
				if dir, _, nested := strings.Cut(below, delimiter); nested && delimiter != "" {
					e = entry{name: prefix + dir + delimiter}
					marker = e.name + "\xff"
				}
				if e.name > after && !yield(e) {
					return
				}
			}
		}
	}
}
