package awslogs_test

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat/awslogs"
)

const cloudFrontHeader = "#Version: 1.0\n#Fields: date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status cs(Referer) cs(User-Agent) " +
	"cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id x-host-header cs-protocol cs-bytes time-taken x-forwarded-for ssl-protocol ssl-cipher " +
	"x-edge-response-result-type cs-protocol-version fle-status fle-encrypted-fields c-port time-to-first-byte x-edge-detailed-result-type sc-content-type " +
	"sc-content-len sc-range-start sc-range-end\n"

var cloudFrontLine = strings.ReplaceAll(`2026-03-01 12:00:05 FRA2 392 2001:db8::7 GET d1.cloudfront.net /a 000 - "curl%208" a=1 c=2 Hit SOX4== example.com https 23 0.001 `+
	"192.0.2.9 TLSv1.3 TLS_AES Miss HTTP/2.0 Processed 2 11040 1.5 Error text/html 78 0 -\n", " ", "\t")

func TestCloudFront(t *testing.T) {
	typed, objects := read[awslogs.CloudFront](t, cloudFrontHeader+cloudFrontLine)
	same(t, typed, []awslogs.CloudFront{{
		Time: noon, EdgeLocation: "FRA2", BytesSent: 392, ClientIP: netip.MustParseAddr("2001:db8::7"), Method: "GET", Host: "d1.cloudfront.net", URIStem: "/a",
		UserAgent: `"curl%208"`, URIQuery: "a=1", Cookie: "c=2", EdgeResultType: "Hit", EdgeRequestID: "SOX4==", HostHeader: "example.com", Protocol: "https",
		BytesReceived: 23, TimeTaken: time.Millisecond, ForwardedFor: "192.0.2.9", SSLProtocol: "TLSv1.3", SSLCipher: "TLS_AES", EdgeResponseResultType: "Miss",
		ProtocolVersion: "HTTP/2.0", FLEStatus: "Processed", FLEEncryptedFields: 2, ClientPort: 11040, TimeToFirstByte: 1500 * time.Millisecond,
		EdgeDetailedResultType: "Error", ContentType: "text/html", ContentLength: new(int64(78)), RangeStart: new(int64(0)),
	}})
	o := objects[0]
	same(t, []any{len(o), o["sc-status"], o["cs(Referer)"]}, []any{33, "000", nil})
	splitsAndResumes[awslogs.CloudFront](t, "#Version: 1.0\n#Fields: date time sc-status\n", "2026-03-01\t12:00:05\t200\n#Version: 1.0\n#Fields: date time sc-status\n")
}

func TestHeadersAsTheyAreWritten(t *testing.T) {
	want := awslogs.CloudFront{Time: noon.Add(7 * time.Millisecond), ContentType: "text/html", Extra: map[string]string{"x-new": "n"}}
	const names, cells = "timestamp(ms)|time|date|sc-content-type|x-new|x-other", "1772366405007|12:00:05|2026-03-01|text/html|n|-"
	for _, top := range []string{"#Version: 1.0\n#Fields: ", "#Fields:", "\ufeff\r\n#version: 1.0\r\n#Date: today\r\n#fields: ", ""} {
		for _, separator := range []string{"\t", " ", ",", ";", ", "} {
			typed, _ := read[awslogs.CloudFront](t, top+strings.ReplaceAll(names+"\r\n \r\n"+cells+"\r\n\r\n", "|", separator))
			same(t, typed, []awslogs.CloudFront{want})
		}
	}
	for _, data := range []string{"timestamp\n1772366405.007", "timestamp(ms) timestamp\n1772366405007 1772366405"} {
		typed, _ := read[awslogs.CloudFront](t, data)
		same(t, typed, []awslogs.CloudFront{{Time: want.Time}})
	}
	typed, _ := read[awslogs.CloudFront](t, "#Fields: CS(user-agent) sc-content-type\n#bot\ttext/html; charset=utf-8\n")
	same(t, typed, []awslogs.CloudFront{{UserAgent: "#bot", ContentType: "text/html; charset=utf-8"}})
	for _, data := range []string{"", "#Version: 1.0\n", cloudFrontHeader} {
		typed, _ := read[awslogs.CloudFront](t, data)
		same(t, len(typed), 0)
	}
}

func TestHeadersThatDoNotFit(t *testing.T) {
	refused[awslogs.CloudFront](t, cloudFrontLine, "no header names its fields")
	refused[awslogs.CloudFront](t, `{"date":"2026-03-01"}`, "read it as JSON")
	refused[awslogs.CloudFront](t, cloudFrontHeader+cloudFrontLine[:30], "a line has 5 fields, and the header names 33")
	refused[awslogs.CloudFront](t, "#Fields: date time\n#Fields: time date\n", "a second header names other fields")
	refused[awslogs.CloudFront](t, flowHeader+flowLines, "not a log of CloudFront")
	refused[awslogs.VPCFlow](t, cloudFrontHeader+cloudFrontLine, "not a VPC flow log")
	refused[awslogs.VPCFlow](t, "srcport,dstport,bytes\n,,12\n", "a title or a total")
	refused[awslogs.VPCFlow](t, "srcport,dstport\n\"1\",\"2\"\n", "read it as CSV")
	refused[awslogs.VPCFlow](t, flowLines, "no header names its fields")
	refused[awslogs.VPCFlow](t, "srcport dstport\n1 2\ndstport srcport\n2 1\n", "a second header names other fields")
}

const (
	flowHeader = "version account-id interface-id srcaddr dstaddr srcport dstport protocol packets bytes start end action log-status\n"
	flowLines  = "2 012345678901 eni-1a 10.0.0.1 2001:db8::7 20641 22 6 20 4249 1772366405 1772366465 ACCEPT OK\n" +
		"2 unknown eni-1a - - - - - - - 1772366405 1772366465 - NODATA\n"
)

func TestVPCFlow(t *testing.T) {
	typed, objects := read[awslogs.VPCFlow](t, flowHeader+flowLines)
	same(t, typed, []awslogs.VPCFlow{{
		Version: 2, AccountID: "012345678901", InterfaceID: "eni-1a", SrcAddr: netip.MustParseAddr("10.0.0.1"), DstAddr: netip.MustParseAddr("2001:db8::7"),
		SrcPort: 20641, DstPort: 22, Protocol: 6, Packets: 20, Bytes: 4249, Start: noon, End: noon.Add(time.Minute), Action: "ACCEPT", LogStatus: "OK",
	}, {Version: 2, AccountID: "unknown", InterfaceID: "eni-1a", Start: noon, End: noon.Add(time.Minute), LogStatus: "NODATA"}})
	same(t, []any{objects[0]["account-id"], objects[1]["srcaddr"]}, []any{"012345678901", nil})
	splitsAndResumes[awslogs.VPCFlow](t, flowHeader, flowLines)

	typed, _ = read[awslogs.VPCFlow](t, "tgw-id flow-direction action encryption-status\ntgw-a ingress REJECT 0\ntgw-b egress ACCEPT -\n")
	same(t, typed, []awslogs.VPCFlow{
		{FlowDirection: "ingress", Action: "REJECT", EncryptionStatus: new(0), Extra: map[string]string{"tgw-id": "tgw-a"}},
		{FlowDirection: "egress", Action: "ACCEPT", Extra: map[string]string{"tgw-id": "tgw-b"}},
	})
}
