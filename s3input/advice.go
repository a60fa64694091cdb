package s3input

import (
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
)

// Each Field is one of [Config].
var (
	useProfile      = inputformat.Remedy{When: "to choose a profile", Field: "Profile"}
	beAnonymous     = inputformat.Remedy{When: "if the bucket is public", Field: "Anonymous", Value: true}
	sign            = inputformat.Remedy{When: "if the bucket is not public", Field: "Anonymous", Value: false}
	useEndpoint     = inputformat.Remedy{When: "if the store is not AWS", Field: "Endpoint"}
	useRegion       = inputformat.Remedy{When: "to name a region that the store knows", Field: "Region"}
	useVirtualHost  = inputformat.Remedy{When: "to put the bucket in the host name", Field: "VirtualHost", Value: true}
	usePathStyle    = inputformat.Remedy{When: "if the store has no host name for each bucket", Field: "VirtualHost", Value: false}
	pay             = inputformat.Remedy{When: "if the requester pays", Field: "RequesterPays", Value: true}
	unpin           = inputformat.Remedy{When: "if versions cannot be read", Field: "PinVersions", Value: false}
	encrypt         = inputformat.Remedy{When: "if the bucket's policy demands a kind of encryption", Field: "SSE"}
	giveCustomerKey = inputformat.Remedy{When: "if the object is encrypted with a key of your own", Field: "OnRequest"}
)

// advise adds those remedies to err that would have an effect.
func (s *Store) advise(err error, remedies ...inputformat.Remedy) error {
	if s.config.Client != nil {
		remedies = slices.DeleteFunc(remedies, shapesClient)
	}
	if len(remedies) == 0 {
		return err
	}
	return inputformat.Advise(err, remedies...)
}

func shapesClient(r inputformat.Remedy) bool {
	return slices.Contains([]string{"Profile", "Anonymous", "Endpoint", "Region", "VirtualHost"}, r.Field)
}

func (f failure) remediesForSilence() []inputformat.Remedy {
	lookup, ok := errors.AsType[*net.DNSError](f.err)
	if ok && lookup.IsNotFound && f.store.config.VirtualHost {
		return []inputformat.Remedy{usePathStyle}
	}
	return nil
}

func (f failure) remediesForAnswer() (remedies []inputformat.Remedy) {
	status, code, config := f.status(), f.code(), f.store.config
	adviseIf := func(applies bool, r inputformat.Remedy) {
		if applies {
			remedies = append(remedies, r)
		}
	}
	hasVersions := config.PinVersions && f.namesVersions()
	switch {
	case isOverload(status, code), f.isSkewed(), code == "InvalidObjectState":
	case f.forbidsPathStyle():
		adviseIf(!config.VirtualHost, useVirtualHost)
	case code == "NoSuchBucket":
		adviseIf(!f.customEndpoint, useEndpoint)
		adviseIf(config.VirtualHost, usePathStyle)
	case f.isStale(), isBadCredentials(code):
		adviseIf(!f.customEndpoint && code == "InvalidAccessKeyId", useEndpoint)
		remedies = append(remedies, beAnonymous)
	case isDenial(status):
		adviseIf(config.Anonymous, sign)
		adviseIf(f.sent.Method == http.MethodPut, encrypt)
		adviseIf(!config.Anonymous && !config.RequesterPays && !isDirectoryBucket(f.bucket.name), pay)
		adviseIf(hasVersions, unpin)
	case status == http.StatusNotImplemented:
		adviseIf(hasVersions, unpin)
	case code == "AuthorizationHeaderMalformed", code == "InvalidRegionName", code == "InvalidRegion":
		remedies = append(remedies, useRegion)
	case code == "InvalidRequest":
		lacksKey := f.sent.Header.Get(customerKeyHeader) == ""
		adviseIf(lacksKey && strings.Contains(f.message(), "Server Side Encryption"), giveCustomerKey)
	}
	return remedies
}

// forbidsPathStyle knows the words of Alibaba OSS and Tencent COS.
func (f failure) forbidsPathStyle() bool {
	return f.code() == "SecondLevelDomainForbidden" || f.code() == "PathStyleDomainForbidden"
}

func (f failure) namesVersions() bool {
	query := f.sent.URL.Query()
	return query.Has("versions") || query.Has("versionId")
}
