package awslogs_test

import (
	"errors"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/awslogs"
	"github.com/inputformat/inputformat/internal/sample"
)

const (
	s3Start = `0a1b lake [01/Mar/2026:13:00:05 +0100] 192.0.2.3 arn:aws:iam::1:user/etl 3E57 REST.GET.OBJECT a%2520b `
	s3End   = ` v7 aG9zdA== SigV4 TLS_AES_128_GCM_SHA256 AuthHeader lake.s3.example.com TLSv1.3 arn:aws:s3:eu:1:accesspoint/a Yes eu-west-1`
	s3Line  = s3Start + `"GET /a%20b HTTP/1.1" 404 NoSuchKey 243 0 8 - "https://example.com/" "curl/8.5.0"` + s3End + "\n"
)

func TestS3Access(t *testing.T) {
	typed, objects := read[awslogs.S3Access](t, s3Line)
	same(t, typed, []awslogs.S3Access{{
		BucketOwner: "0a1b", Bucket: "lake", Time: noon, RemoteIP: netip.MustParseAddr("192.0.2.3"), Requester: "arn:aws:iam::1:user/etl",
		RequestID: "3E57", Operation: "REST.GET.OBJECT", Key: "a%2520b", RequestURI: "GET /a%20b HTTP/1.1", HTTPStatus: 404, ErrorCode: "NoSuchKey",
		BytesSent: 243, ObjectSize: new(int64(0)), TotalTime: new(8 * time.Millisecond), Referer: "https://example.com/", UserAgent: "curl/8.5.0",
		VersionID: "v7", HostID: "aG9zdA==", SignatureVersion: "SigV4", CipherSuite: "TLS_AES_128_GCM_SHA256", AuthenticationType: "AuthHeader",
		HostHeader: "lake.s3.example.com", TLSVersion: "TLSv1.3", AccessPointARN: "arn:aws:s3:eu:1:accesspoint/a", ACLRequired: "Yes", SourceRegion: "eu-west-1",
	}})
	o := objects[0]
	same(t, []any{len(o), o["time"], o["http_status"], o["turn_around_time"]}, []any{27, "01/Mar/2026:13:00:05 +0100", "404", nil})
	splitsAndResumes[awslogs.S3Access](t, "", s3Line+"\r\n")
}

func TestS3EscapesNoQuote(t *testing.T) {
	const forged = `x" - forged SigV2 - - host TLSv1 - - "`
	for _, c := range [][3]string{
		{"GET / HTTP/1.1", "r", `probe "beta" 1.0`},
		{"GET / HTTP/1.1", "r", `"quoted"`},
		{"GET / HTTP/1.1", "r", `a" "b`},
		{"GET / HTTP/1.1", "r", `ends in \`},
		{"GET / HTTP/1.1", "r", forged},
		{"GET / HTTP/1.1", "", ""},
		{`GET /" HTTP/1.1`, `say "hi" twice`, "[bot] a"},
	} {
		for _, more := range []string{"", ` "a new" field`} {
			typed, _ := read[awslogs.S3Access](t, s3Start+`"`+c[0]+`" 200 - 1 1 1 1 "`+c[1]+`" "`+c[2]+`"`+s3End+more)
			got := typed[0]
			same(t, []string{got.RequestURI, got.Referer, got.UserAgent, got.TLSVersion, got.SourceRegion}, append(c[:], "TLSv1.3", "eu-west-1"))
		}
	}
}

func TestS3LinesOfOtherYears(t *testing.T) {
	typed, objects := read[awslogs.S3Access](t, strings.TrimSpace(s3Line)+` new "and more" -`+"\n"+
		s3Start+`"GET / HTTP/1.1" 200 - 1 1 1 1 "-" "a "b" c" -`+"\n"+
		`0a1b lake [01/Mar/2026:12:00:05 +0000] - AmazonS3 3E57 S3.EXPIRE.OBJECT a - - - - 5 - - - - - aG9zdA== - - - - -`)
	same(t, typed[0].Extra, map[string]string{"field_28": "new", "field_29": "and more"})
	same(t, []any{objects[0]["field_29"], len(objects[0]), len(objects[1]), objects[1]["tls_version"]}, []any{"and more", 30, 27, nil})
	same(t, typed[1].UserAgent, `a "b" c`)
	same(t, typed[2], awslogs.S3Access{
		BucketOwner: "0a1b", Bucket: "lake", Time: noon, Requester: "AmazonS3", RequestID: "3E57", Operation: "S3.EXPIRE.OBJECT", Key: "a",
		ObjectSize: new(int64(5)), HostID: "aG9zdA==",
	})
}

func TestLinesThatAreNoneOfS3(t *testing.T) {
	for _, line := range []string{
		"hello", albLine, s3Start + `"GET /`, s3Start + `"GET / HTTP/1.1" 200 - 1 1 1 1 "-" "cut`, s3Start + `"GET / HTTP/1.1" 200 - 1 1`,
		strings.Replace(s3Line, "a%2520b", "a b", 1),
		`192.0.2.3 - [01/Mar/2026:12:00:05 +0000] ` + strings.Repeat("word ", 30),
	} {
		refused[awslogs.S3Access](t, s3Line+line, "none of S3's access logs")
	}
	got, err := sample.Read(awslogs.Format[awslogs.S3Access]{}, "log", []byte(s3Line+strings.Replace(s3Line, "01/Mar", "31/Feb", 1)))
	if at, _ := errors.AsType[*inputformat.Error](err); len(got) != 1 || at == nil || at.Offset != int64(len(s3Line)-1) || !strings.Contains(err.Error(), "the field time") {
		t.Errorf("got %d, %v", len(got), err)
	}
}

const (
	albLine = `h2 2026-03-01T12:00:05.000250Z app/web/1f 2001:db8::7:50123 10.0.0.1:80 0.001 0.048 -1 502 - 34 366 "GET https://example.com:443/?q=\x22 HTTP/2.0" "curl/8.5.0 (a b)" ` +
		`TLS_AES_128_GCM_SHA256 TLSv1.3 arn:aws:elasticloadbalancing:eu:1:targetgroup/t/7 "Root=1-5f" "example.com" "session-reused" 0 2026-03-01T12:00:05.000000Z ` +
		`"waf,forward" "https://example.com/new" "LambdaUnhandled" "10.0.0.1:80 10.0.0.2:80" "502 200" "Ambiguous" "BadHeader" TID_1 "host" "/uri" "TransformSuccess" 10.0.0.9 t1 e1` + "\n"
	classicLine = `2026-03-01T12:00:05.000000Z web 192.0.2.3:2817 10.0.0.1:80 0.000073 0.001048 0.000057 200 404 0 29 "GET http://example.com:80/ HTTP/1.1" "a "b" c" - -` + "\n"
	nlbLine     = `tls 2.0 2026-03-01T12:00:05 net/db/c6 g3d4 192.0.2.3:51341 [2001:db8::1]:443 5 2 98 246 0 arn:aws:acm:eu:1:certificate/2a 5e ECDHE-RSA-AES128-SHA tlsv12 x25519 ` +
		`example.com h2 http/1.1 "h2","http/1.1" 2026-03-01T12:00:00` + "\n"
)

func TestELB(t *testing.T) {
	at := netip.MustParseAddrPort
	typed, objects := read[awslogs.ELB](t, albLine+classicLine+nlbLine)
	same(t, typed, []awslogs.ELB{{
		Type: "h2", Time: noon.Add(250 * time.Microsecond), ELB: "app/web/1f", Client: at("[2001:db8::7]:50123"), Target: at("10.0.0.1:80"),
		RequestProcessingTime: new(time.Millisecond), TargetProcessingTime: new(48 * time.Millisecond), ELBStatusCode: 502, ReceivedBytes: 34, SentBytes: 366,
		Request: `GET https://example.com:443/?q=\x22 HTTP/2.0`, UserAgent: "curl/8.5.0 (a b)", SSLCipher: "TLS_AES_128_GCM_SHA256", SSLProtocol: "TLSv1.3",
		TargetGroupARN: "arn:aws:elasticloadbalancing:eu:1:targetgroup/t/7", TraceID: "Root=1-5f", DomainName: "example.com", ChosenCertARN: "session-reused",
		MatchedRulePriority: new(0), RequestCreationTime: noon, ActionsExecuted: "waf,forward", RedirectURL: "https://example.com/new", ErrorReason: "LambdaUnhandled",
		TargetPortList: "10.0.0.1:80 10.0.0.2:80", TargetStatusCodeList: "502 200", Classification: "Ambiguous", ClassificationReason: "BadHeader", ConnTraceID: "TID_1",
		TransformedHost: "host", TransformedURI: "/uri", RequestTransformStatus: "TransformSuccess", IPAddress: "10.0.0.9", TargetErrorCode: "t1", ELBErrorCode: "e1",
	}, {
		Time: noon, ELB: "web", Client: at("192.0.2.3:2817"), Target: at("10.0.0.1:80"), ELBStatusCode: 200, TargetStatusCode: 404, SentBytes: 29,
		RequestProcessingTime: new(73 * time.Microsecond), TargetProcessingTime: new(1048 * time.Microsecond), ResponseProcessingTime: new(57 * time.Microsecond),
		Request: "GET http://example.com:80/ HTTP/1.1", UserAgent: `a "b" c`,
	}, {
		Type: "tls", Version: "2.0", Time: noon, ELB: "net/db/c6", Listener: "g3d4", Client: at("192.0.2.3:51341"), Destination: at("[2001:db8::1]:443"),
		ConnectionTime: new(5 * time.Millisecond), TLSHandshakeTime: new(2 * time.Millisecond), ReceivedBytes: 98, SentBytes: 246, IncomingTLSAlert: new(0),
		ChosenCertARN: "arn:aws:acm:eu:1:certificate/2a", ChosenCertSerial: "5e", SSLCipher: "ECDHE-RSA-AES128-SHA", SSLProtocol: "tlsv12", TLSKeyExchange: "x25519",
		DomainName: "example.com", ALPNFrontendProtocol: "h2", ALPNBackendProtocol: "http/1.1", ALPNClientPreferenceList: `"h2","http/1.1"`,
		TLSConnectionCreationTime: noon.Add(-5 * time.Second),
	}})
	same(t, []any{objects[0]["response_processing_time"], objects[1]["backend:port"], objects[2]["tls_cipher"]}, []any{"-1", "10.0.0.1:80", "ECDHE-RSA-AES128-SHA"})
	splitsAndResumes[awslogs.ELB](t, "", classicLine+nlbLine)
}

func TestELBLinesOfOtherYears(t *testing.T) {
	oldest, _, _ := strings.Cut(albLine, ` "example.com"`)
	typed, _ := read[awslogs.ELB](t, strings.TrimSpace(albLine)+` "new one"`+"\n"+strings.Replace(oldest, "(a b)", `(15.6" Laptop X - EN)`, 1))
	same(t, typed[0].Extra, map[string]string{"field_37": "new one"})
	same(t, []any{typed[1].UserAgent, typed[1].TraceID, typed[1].MatchedRulePriority}, []any{`curl/8.5.0 (15.6" Laptop X - EN)`, "Root=1-5f", (*int)(nil)})

	const connection = `2026-03-01T12:00:05.000000Z 192.0.2.3 36280 443 TLSv1.2 ECDHE 4.036 "-" - - Success TID_1 x25519`
	for _, line := range []string{"Enable AccessLog for ELB: app/web/1f at 2026-03-01T12:00:05.000Z", s3Line, connection, albLine[:150], albLine[:200], nlbLine[:100]} {
		refused[awslogs.ELB](t, line, "none of a load balancer's access logs")
	}
}

func TestARequesterWithSpaces(t *testing.T) {
	const identity = "arn:aws:iam::cloudfront:user/CloudFront Origin Access Identity E2QWRUHAPOMQZL"
	for _, operation := range []string{"REST.GET.OBJECT", "S3.EXPIRE.OBJECT", "SOAP.ListAllMyBuckets"} {
		typed, _ := read[awslogs.S3Access](t, strings.NewReplacer("arn:aws:iam::1:user/etl", identity, "REST.GET.OBJECT", operation, "a%2520b", "A.B").Replace(s3Line))
		same(t, []any{typed[0].Requester, typed[0].RequestID, typed[0].Operation, typed[0].Key, typed[0].HTTPStatus}, []any{identity, "3E57", operation, "A.B", 404})
	}
}
