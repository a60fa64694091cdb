package s3input_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go/logging"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/s3input"
	"github.com/inputformat/inputformat/s3test"
)

// checksums are those of content, by AWS's own library (awscrt) and Python's hashlib.
var checksums = map[types.ChecksumAlgorithm]string{
	"CRC32":     "poTHxg==",
	"CRC32C":    "KAwGng==",
	"CRC64NVME": "Ffmx7kz9nB0=",
	"XXHASH64":  "P1/BeKgYZ+c=",
	"XXHASH3":   "beNDGwX3wR8=",
	"XXHASH128": "41NmdhnsZktJZV/JaSFl+w==",
	"MD5":       "eB5eJF1ptWaXm4bijSPyxw==",
	"SHA1":      "h6zsF82dzSCnFsws9nQXtxyKcBY=",
	"SHA256":    "hNiYd/DUBB77a/kaFvAkjy/Vc+avBcGflr7bn4gveII=",
	"SHA512":    "u5bC/EDS1UYX1vJ2/r5XH2I6ja3wtzSFUpmw4Qf9oyz2tp8toys2RF1zaQuTy9D3v8IOD38oVT0qRCjyO3FukA==",
}

func TestEveryAlgorithmIsVerified(t *testing.T) {
	for _, algorithm := range types.ChecksumAlgorithm("").Values() {
		t.Run(string(algorithm), func(t *testing.T) {
			for sent, want := range map[string]error{content: nil, "0123456788": inputformat.ErrUnverified} {
				store := scripted(t, s3input.Config{}, reply(200, sent, "ETag", object.ETag, "X-Amz-Checksum-"+string(algorithm), checksums[algorithm]))
				err := operations["Get"](t.Context(), store, "lake")
				if !errors.Is(err, want) {
					t.Errorf("%s: got %v, want %v", sent, err, want)
				}
			}
		})
	}
}

func TestChecksumsThatAreNotOfTheBytesAreIgnored(t *testing.T) {
	for name, header := range map[string][]string{
		"composite by its suffix": {"X-Amz-Checksum-Crc32", "AAAAAA==-3"},
		"composite by its type":   {"X-Amz-Checksum-Crc32", "AAAAAA==", "X-Amz-Checksum-Type", "COMPOSITE"},
		"in hex":                  {"X-Amz-Checksum-Crc32", "a684c7c6"},
	} {
		store := scripted(t, s3input.Config{}, reply(200, content, append(header, "ETag", object.ETag)...))
		err := operations["Get"](t.Context(), store, "lake")
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}

	store := scripted(t, s3input.Config{}, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Amz-Checksum-Crc32", checksums["CRC32"])
		healthy(w, r)
	})
	body, err := store.Get(t.Context(), object, 2, 5)
	must(t, err)
	defer body.Close()
	got, err := io.ReadAll(body)
	if err != nil || string(got) != "234" {
		t.Errorf("a range with the whole object's checksum: got %q, %v", got, err)
	}
}

func TestACutBodyWithAChecksumIsUnverified(t *testing.T) {
	cut := reply(200, content[:4], "ETag", object.ETag, "Content-Length", "10", "X-Amz-Checksum-Crc32", checksums["CRC32"])
	err := operations["Get"](t.Context(), scripted(t, s3input.Config{}, cut), "lake")
	if !errors.Is(err, inputformat.ErrUnverified) {
		t.Errorf("got %v", err)
	}
}

func numbers(n int) string {
	var all strings.Builder
	for i := range n {
		fmt.Fprintln(&all, "line", i)
	}
	return all.String()
}

func TestAFlippedBitDeliversNoWrongRecord(t *testing.T) {
	srv := s3test.NewServer()
	defer srv.Close()
	for _, lines := range []int{10, 5_000, 300_000} {
		want := numbers(lines)
		srv.Put("s3://lake/a", []byte(want))
		flipping := func(times int32) *s3input.Store {
			var gets atomic.Int32
			return newStore(t, s3input.Config{Client: srv.Client(), OnRequest: func(in any) {
				var faults s3test.Faults
				_, isGet := in.(*s3.GetObjectInput)
				if isGet {
					gets.Add(1)
				}
				if isGet && gets.Load() <= times {
					faults.Flip = 1
				}
				srv.SetFaults(faults)
			}})
		}

		once := input(flipping(1), "s3://lake/a")
		got, err := read(t, once)
		if err != nil || got != want || once.Stats().Retries == 0 {
			t.Errorf("%d lines, flipped once: right %v after %d retries, %v", lines, got == want, once.Stats().Retries, err)
		}
		got, err = read(t, input(flipping(1000), "s3://lake/a"))
		if !errors.Is(err, inputformat.ErrCorrupt) || got != "" {
			t.Errorf("%d lines, always flipped: got %d bytes, %v", lines, len(got), err)
		}
	}
}

// withoutLength lists "a" with a size, and answers each GET with data and neither length nor range.
func withoutLength(size int, data string, gets *atomic.Int32) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("list-type") {
			reply(200, listing(fmt.Sprintf(`%s<Contents><Key>a</Key><ETag>"e1"</ETag><Size>%d</Size></Contents>`, lastPage, size)))(w, r)
			return
		}
		gets.Add(1)
		w.Header().Set("ETag", object.ETag)
		w.(http.Flusher).Flush()
		io.WriteString(w, data)
	}
}

func TestAnAnswerWithoutLengthMustFitTheListing(t *testing.T) {
	data := numbers(1000)
	for _, size := range []int{len(data) / 4, len(data) - 1, len(data) + 1, len(data) * 2} {
		got, err := read(t, input(scripted(t, s3input.Config{}, withoutLength(size, data, new(atomic.Int32))), "s3://lake/"))
		if err == nil || got != "" {
			t.Errorf("%d bytes listed as %d: got %d, %v", len(data), size, len(got), err)
		}
	}

	got, err := read(t, input(scripted(t, s3input.Config{}, withoutLength(len(data), data, new(atomic.Int32))), "s3://lake/"))
	if err != nil || got != data {
		t.Errorf("the right size: got %d bytes, %v", len(got), err)
	}
}

func TestAServerThatNeverSendsALengthIsDoubtedOnce(t *testing.T) {
	var gets atomic.Int32
	store := scripted(t, s3input.Config{}, withoutLength(len(content), content, &gets))
	for range 3 {
		must(t, operations["Get"](t.Context(), store, "lake"))
	}
	if gets.Load() != 4 {
		t.Errorf("%d requests for 3 objects", gets.Load())
	}
}

func TestTheSDKLogsNothing(t *testing.T) {
	for _, answer := range []http.HandlerFunc{
		healthy,
		reply(200, content, "ETag", object.ETag, "X-Amz-Checksum-Crc32", "AAAAAA==-3"),
		reply(200, "<ListBucketResult>", "ETag", object.ETag, "Content-Length", "100", "Date", "soon"),
	} {
		options := scripted(t, s3input.Config{}, answer).Client().Options()
		options.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenSupported
		options.Logger = logging.LoggerFunc(func(_ logging.Classification, format string, args ...any) { t.Errorf(format, args...) })
		store := newStore(t, s3input.Config{Client: s3.New(options)})
		for _, operation := range operations {
			_ = operation(t.Context(), store, "lake") // some of them fail
		}
	}
}
