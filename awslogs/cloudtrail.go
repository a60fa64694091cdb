package awslogs

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/bind"
	"github.com/inputformat/inputformat/jsonl"
)

// CloudTrail is an event in a trail's log files. The parts that differ from service to service stay
// raw JSON. For a field that this struct lacks, use the format [JSON].
type CloudTrail struct {
	EventVersion       string    `json:"eventVersion"`
	EventTime          time.Time `json:"eventTime"`
	EventID            string    `json:"eventID"`
	EventSource        string    `json:"eventSource"`
	EventName          string    `json:"eventName"`
	EventType          string    `json:"eventType"`
	EventCategory      string    `json:"eventCategory"`
	AWSRegion          string    `json:"awsRegion"`
	SourceIPAddress    string    `json:"sourceIPAddress"` // or the name of a service
	UserAgent          string    `json:"userAgent"`
	ErrorCode          string    `json:"errorCode"`
	ErrorMessage       string    `json:"errorMessage"`
	RequestID          string    `json:"requestID"`
	APIVersion         string    `json:"apiVersion"`
	RecipientAccountID string    `json:"recipientAccountId"`
	SharedEventID      string    `json:"sharedEventID"`
	VPCEndpointID      string    `json:"vpcEndpointId"`
	ReadOnly           Flag      `json:"readOnly"`
	ManagementEvent    Flag      `json:"managementEvent"`

	UserIdentity struct {
		Type           string          `json:"type"`
		PrincipalID    string          `json:"principalId"`
		ARN            string          `json:"arn"`
		AccountID      string          `json:"accountId"`
		AccessKeyID    string          `json:"accessKeyId"`
		UserName       string          `json:"userName"`
		InvokedBy      string          `json:"invokedBy"`
		SessionContext json.RawMessage `json:"sessionContext"`
	} `json:"userIdentity"`
	Resources []struct {
		Type      string `json:"type"`
		ARN       string `json:"ARN"`
		AccountID string `json:"accountId"`
	} `json:"resources"`
	TLSDetails struct {
		TLSVersion               string `json:"tlsVersion"`
		CipherSuite              string `json:"cipherSuite"`
		ClientProvidedHostHeader string `json:"clientProvidedHostHeader"`
	} `json:"tlsDetails"`

	RequestParameters   json.RawMessage `json:"requestParameters"`
	ResponseElements    json.RawMessage `json:"responseElements"`
	AdditionalEventData json.RawMessage `json:"additionalEventData"`
	ServiceEventDetails json.RawMessage `json:"serviceEventDetails"`
	InsightDetails      json.RawMessage `json:"insightDetails"`
}

// A Flag is a bool that also accepts "true" and "false" in quotes, as some services write them.
type Flag bool

// UnmarshalJSON implements [json.Unmarshaler].
func (f *Flag) UnmarshalJSON(text []byte) error {
	return json.Unmarshal(bytes.Trim(text, `"`), (*bool)(f))
}

func cloudTrail[T any](s settings) inputformat.Format[T] {
	optional := slices.Concat(s.Optional, trailFields)
	return jsonl.Values[T]{Field: "Records", Optional: optional, Reject: s.Reject, MaxLength: s.MaxLength, Codecs: s.Codecs}
}

// trailFields are known to exist, so a condition may ask about errorCode though no event has failed.
var trailFields = pathsIn(reflect.TypeFor[CloudTrail](), "")

func pathsIn(t reflect.Type, prefix string) (paths []string) {
	for _, f := range bind.Fields(t, "json") {
		inner := pathsIn(f.Type, prefix+f.Name+".")
		if inner == nil {
			inner = []string{prefix + f.Name}
		}
		paths = append(paths, inner...)
	}
	return paths
}
