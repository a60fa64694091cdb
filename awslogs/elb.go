package awslogs

import (
	"errors"
	"math"
	"net/netip"
	"strings"
	"time"
)

// ELB is an entry in the access logs of an Application, Network or Classic Load Balancer. Each line
// shows its kind of load balancer, so the three kinds may share a bucket. In [JSON], a record has
// only the fields of its kind. The logs of connections and health checks are left out.
type ELB struct {
	Type          string         `log:"type"` // "tls" for a Network Load Balancer, and empty for a Classic
	Time          time.Time      `log:"time"`
	ELB           string         `log:"elb"`
	Client        netip.AddrPort `log:"client:port"`
	ReceivedBytes int64          `log:"received_bytes"`
	SentBytes     int64          `log:"sent_bytes"`
	SSLCipher     string         `log:"ssl_cipher tls_cipher"`
	SSLProtocol   string         `log:"ssl_protocol tls_protocol_version"`
	DomainName    string         `log:"domain_name"`
	ChosenCertARN string         `log:"chosen_cert_arn"`

	// Application and Classic Load Balancers have these. A time of -1 is nil.
	Target                 netip.AddrPort `log:"target:port backend:port"`
	RequestProcessingTime  *time.Duration `log:"request_processing_time,s"`
	TargetProcessingTime   *time.Duration `log:"target_processing_time,s backend_processing_time,s"`
	ResponseProcessingTime *time.Duration `log:"response_processing_time,s"`
	ELBStatusCode          int            `log:"elb_status_code"`
	TargetStatusCode       int            `log:"target_status_code backend_status_code"`
	Request                string         `log:"request"`
	UserAgent              string         `log:"user_agent"`

	// Only Application Load Balancers have these.
	TargetGroupARN         string    `log:"target_group_arn"`
	TraceID                string    `log:"trace_id"`
	MatchedRulePriority    *int      `log:"matched_rule_priority"`
	RequestCreationTime    time.Time `log:"request_creation_time"`
	ActionsExecuted        string    `log:"actions_executed"`
	RedirectURL            string    `log:"redirect_url"`
	ErrorReason            string    `log:"error_reason"`
	TargetPortList         string    `log:"target:port_list"`
	TargetStatusCodeList   string    `log:"target_status_code_list"`
	Classification         string    `log:"classification"`
	ClassificationReason   string    `log:"classification_reason"`
	ConnTraceID            string    `log:"conn_trace_id"`
	TransformedHost        string    `log:"transformed_host"`
	TransformedURI         string    `log:"transformed_uri"`
	RequestTransformStatus string    `log:"request_transform_status"`
	IPAddress              string    `log:"ip_address"`
	TargetErrorCode        string    `log:"target_error_code"`
	ELBErrorCode           string    `log:"elb_error_code"`

	// Only Network Load Balancers have these.
	Version                   string         `log:"version"`
	Listener                  string         `log:"listener"`
	Destination               netip.AddrPort `log:"destination:port"`
	ConnectionTime            *time.Duration `log:"connection_time,ms"`
	TLSHandshakeTime          *time.Duration `log:"tls_handshake_time,ms"`
	IncomingTLSAlert          *int           `log:"incoming_tls_alert"`
	ChosenCertSerial          string         `log:"chosen_cert_serial"`
	TLSKeyExchange            string         `log:"tls_keyexchange"`
	ALPNFrontendProtocol      string         `log:"alpn_fe_protocol"`
	ALPNBackendProtocol       string         `log:"alpn_be_protocol"`
	ALPNClientPreferenceList  string         `log:"alpn_client_preference_list"`
	TLSConnectionCreationTime time.Time      `log:"tls_connection_creation_time"`

	Extra map[string]string // the further fields, as field_37 and so on
}

func (ELB) name() string                                    { return "elb" }
func (ELB) grammar(func() (string, error)) (grammar, error) { return elbGrammar{}, nil }

var (
	applicationSchema = &schema{strings.Fields(`type time elb client:port target:port request_processing_time target_processing_time
		response_processing_time elb_status_code target_status_code received_bytes sent_bytes request user_agent ssl_cipher ssl_protocol
		target_group_arn trace_id domain_name chosen_cert_arn matched_rule_priority request_creation_time actions_executed redirect_url
		error_reason target:port_list target_status_code_list classification classification_reason conn_trace_id transformed_host
		transformed_uri request_transform_status ip_address target_error_code elb_error_code`)}
	classicSchema = &schema{strings.Fields(`time elb client:port backend:port request_processing_time backend_processing_time
		response_processing_time elb_status_code backend_status_code received_bytes sent_bytes request user_agent ssl_cipher ssl_protocol`)}
	networkSchema = &schema{strings.Fields(`type version time elb listener client:port destination:port connection_time tls_handshake_time
		received_bytes sent_bytes incoming_tls_alert chosen_cert_arn chosen_cert_serial tls_cipher tls_protocol_version tls_keyexchange
		domain_name alpn_fe_protocol alpn_be_protocol alpn_client_preference_list tls_connection_creation_time`)}
)

var errNotELB = errors.New("a line is cut short, or is none of a load balancer's access logs")

type elbGrammar struct{ positional }

// cut tells the kind by where the time stands. oldest is how many fields that first had.
func (elbGrammar) cut(line string, cells []string) (s *schema, _ []string, _ error) {
	c := cutter{rest: strings.TrimSpace(line), cells: cells}
	var oldest int
	switch {
	case isTime(word(c.rest, 1)):
		s, oldest = applicationSchema, 18
		c.words(12)
		c.request()
		c.quoted(firstQuote, targetGroup, anything)
		c.all()
	case isTime(word(c.rest, 0)):
		s, oldest = classicSchema, 12
		c.words(11)
		c.request()
		c.quoted(lastQuote, anything)
		c.all()
	case isTime(word(c.rest, 2)):
		s, oldest = networkSchema, 18
		c.words(math.MaxInt) // its list of protocols has quotes, but no space
	}
	if s == nil || c.isBroken || len(c.cells) < oldest {
		return nil, c.cells, errNotELB
	}
	return s, c.cells, nil
}

func (c *cutter) request() {
	c.isBroken = c.isBroken || !anotherQuote(c.rest)
	c.quoted(firstQuote, anotherQuote, anything)
}

func isTime(word string) bool {
	return len(word) >= len("2006-01-02T15:04:05") && word[4] == '-' && word[10] == 'T' && word[13] == ':'
}

// targetGroup holds for a cipher, a protocol, the group's ARN and the quote of a trace's id.
func targetGroup(after string) bool {
	protocol, group, trace := word(after, 1), word(after, 2), word(after, 3)
	return (protocol == null || strings.HasPrefix(protocol, "TLS")) && (group == null || strings.HasPrefix(group, "arn:")) && anotherQuote(trace)
}
