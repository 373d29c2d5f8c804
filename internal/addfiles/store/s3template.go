package store

import (
	"context"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/encoding/httpbinding"
	smithyhttp "github.com/aws/smithy-go/transport/http"
	"github.com/google/uuid"
)

const (
	// templateLife keeps the SDK's correction of the clock up to date.
	templateLife = time.Minute

	invocationHeader, attemptHeader = "Amz-Sdk-Invocation-Id", "Amz-Sdk-Request"
)

// readTemplate is a ranged GET as the SDK has built it. The next one in that bucket and region differs only in its key, its range,
// its id and its signature. So endpoints, addressing and headers stay the SDK's choice. It does not change once it is complete.
type readTemplate struct {
	client      *s3.Client
	region      string
	credentials aws.CredentialsProvider
	network     aws.HTTPClient
	made        time.Time
	// request has no key in its path, and only the headers that are not signed.
	request *http.Request
	// signing is nil for an anonymous request.
	signing *signing
}

// signing is how the SDK has called its signer.
type signing struct {
	signer                       s3.HTTPSignerV4
	header                       http.Header
	payloadHash, service, region string
	// ahead is how far the store's clock is ahead of ours.
	ahead   time.Duration
	options []func(*v4.SignerOptions)
}

type templateKey struct{}

// watchedSigner tells the template in a context, if there is one, how its request is signed.
type watchedSigner struct{ next s3.HTTPSignerV4 }

func (w watchedSigner) SignHTTP(
	ctx context.Context, keys aws.Credentials, r *http.Request, payloadHash, service, region string, at time.Time, options ...func(*v4.SignerOptions),
) error {
	// A directory bucket's request for a session has the same context, but no range.
	if t, watched := ctx.Value(templateKey{}).(*readTemplate); watched && r.Header.Get("Range") != "" {
		t.signing = &signing{w.next, r.Header.Clone(), payloadHash, service, region, time.Until(at.Round(0)), options}
	}
	return w.next.SignHTTP(ctx, keys, r, payloadHash, service, region, at, options...)
}

// watch is the last option of the call that is to be the template.
func (t *readTemplate) watch(o *s3.Options) {
	t.region, t.credentials, t.network, t.made = o.Region, o.Credentials, o.HTTPClient, time.Now()
	o.HTTPClient = smithyhttp.ClientDoFunc(func(r *http.Request) (*http.Response, error) {
		t.request = r.Clone(context.Background())
		return t.network.Do(r)
	})
}

// complete takes out what was for one request only. It reports whether the rest will do for others. That is not so with the sessions
// of a directory bucket, or with the signature of a multi-region access point, which comes from another signer.
func (t *readTemplate) complete(key string) bool {
	header, at := t.request.Header, t.request.URL
	if header.Get("X-Amz-S3session-Token") != "" || t.signing == nil && header.Get("Authorization") != "" {
		return false
	}
	var endsInKey, endsInRawKey bool
	at.Path, endsInKey = strings.CutSuffix(at.Path, key)
	at.RawPath, endsInRawKey = strings.CutSuffix(at.RawPath, httpbinding.EscapePath(key, false))
	dropDeadline(header)
	if t.signing != nil {
		dropDeadline(t.signing.header)
		maps.DeleteFunc(header, func(name string, _ []string) bool {
			return t.signing.header[name] != nil || name == "Authorization" || name == "X-Amz-Date" || name == "X-Amz-Security-Token"
		})
	}
	return endsInKey && endsInRawKey
}

// dropDeadline removes the SDK's hint of when its caller gives up, which another caller does not share.
func dropDeadline(header http.Header) {
	if attempt, _, found := strings.Cut(header.Get(attemptHeader), "; ttl="); found {
		header.Set(attemptHeader, attempt)
	}
}

// isFor may be asked of nil. The time is that on the wall, so that setting the clock ends a template too.
func (t *readTemplate) isFor(region string, now time.Time) bool {
	return t != nil && t.region == region && now.Round(0).Sub(t.made).Abs() < templateLife
}

func (t *readTemplate) send(ctx context.Context, keys aws.Credentials, key, bytes string) (*http.Response, error) {
	request, at := t.request.WithContext(ctx), *t.request.URL
	at.Path += key
	at.RawPath += httpbinding.EscapePath(key, false)
	const usualHeaders = 12
	request.URL, request.Header = &at, make(http.Header, usualHeaders)
	add := func(header http.Header) {
		for name, values := range header {
			switch name {
			case "Range":
				values = []string{bytes}
			case invocationHeader:
				values = []string{uuid.NewString()}
			}
			request.Header[name] = values
		}
	}
	if s := t.signing; s != nil {
		add(s.header)
		if err := s.signer.SignHTTP(ctx, keys, request, s.payloadHash, s.service, s.region, time.Now().Add(s.ahead), s.options...); err != nil {
			return nil, err
		}
	}
	add(t.request.Header)
	return t.network.Do(request)
}
