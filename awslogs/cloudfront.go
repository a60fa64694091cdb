package awslogs

import (
	"net/netip"
	"time"
)

// CloudFront is a request in CloudFront's standard logs, whose header names the fields. A field
// that the header does not name is zero. Read logs that are delivered as JSON or Parquet with
// package jsonl or parquet.
//
// Version 2 of the logs is read if it is delivered as w3c or plain.
type CloudFront struct {
	Time                     time.Time      `log:"date,date time,clock timestamp,s timestamp(ms),ms"`
	EdgeLocation             string         `log:"x-edge-location"`
	BytesSent                int64          `log:"sc-bytes"`
	ClientIP                 netip.Addr     `log:"c-ip"`
	Method                   string         `log:"cs-method"`
	Host                     string         `log:"cs(Host)"`
	URIStem                  string         `log:"cs-uri-stem"`
	Status                   int            `log:"sc-status"` // 0 if the client left before the answer
	Referer                  string         `log:"cs(Referer)"`
	UserAgent                string         `log:"cs(User-Agent)"`
	URIQuery                 string         `log:"cs-uri-query"`
	Cookie                   string         `log:"cs(Cookie)"`
	EdgeResultType           string         `log:"x-edge-result-type"`
	EdgeRequestID            string         `log:"x-edge-request-id"`
	HostHeader               string         `log:"x-host-header"`
	Protocol                 string         `log:"cs-protocol"`
	BytesReceived            int64          `log:"cs-bytes"`
	TimeTaken                time.Duration  `log:"time-taken,s"`
	ForwardedFor             string         `log:"x-forwarded-for"`
	SSLProtocol              string         `log:"ssl-protocol"`
	SSLCipher                string         `log:"ssl-cipher"`
	EdgeResponseResultType   string         `log:"x-edge-response-result-type"`
	ProtocolVersion          string         `log:"cs-protocol-version"`
	FLEStatus                string         `log:"fle-status"`
	FLEEncryptedFields       int            `log:"fle-encrypted-fields"`
	ClientPort               int            `log:"c-port"`
	TimeToFirstByte          time.Duration  `log:"time-to-first-byte,s"`
	EdgeDetailedResultType   string         `log:"x-edge-detailed-result-type"`
	ContentType              string         `log:"sc-content-type"`
	ContentLength            *int64         `log:"sc-content-len"`
	RangeStart               *int64         `log:"sc-range-start"`
	RangeEnd                 *int64         `log:"sc-range-end"`
	DistributionID           string         `log:"DistributionId"`
	OriginFirstByteLatency   *time.Duration `log:"origin-fbl,s"`
	OriginLastByteLatency    *time.Duration `log:"origin-lbl,s"`
	ASN                      int64          `log:"asn"`
	Country                  string         `log:"c-country"`
	CacheBehaviorPathPattern string         `log:"cache-behavior-path-pattern"`

	Extra map[string]string // the other fields, by the header's names
}

func (CloudFront) name() string { return "cloudfront" }

func (CloudFront) grammar(top func() (string, error)) (grammar, error) {
	return newHeaded[CloudFront]("a log of CloudFront", top)
}
