package store

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"os"
	"strconv"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Signer has somebody else sign a request to S3, as a REST catalog may. It changes the request's headers and URL.
// It has repeated what was worth it, so a failure is final.
type Signer func(request *http.Request, region string) error

func (s *Stores) openS3(root, name string, retrier *retrier) (bucket, error) {
	p := s.properties
	cfg, cfgErr := s.AWS(S3)
	vended, vendedErr := s.vendedKeys()
	writing, writingErr := p.s3Writing()
	if err := cmp.Or(cfgErr, vendedErr, writingErr); err != nil {
		return nil, err
	}
	b := &s3Store{
		bucket: name, root: root, retrier: retrier, writing: writing, isWarehouse: s.isWarehouse,
		firstRegion:    cmp.Or(p.first("s3.region", "client.region"), cfg.Region, p.anyRegion()),
		followsRegions: !p.is("s3.cross-region-access-enabled", false) && !p.is("s3.resolve-region", false),
	}
	endpoint := cmp.Or(p["s3.endpoint"], os.Getenv("AWS_S3_ENDPOINT"))
	b.foundRegion, _ = s.regions.get(endpoint+" "+name, func() (*atomic.Pointer[string], error) { return new(atomic.Pointer[string]), nil })
	b.client = s3.NewFromConfig(cfg, func(o *s3.Options) {
		p.address(o, endpoint)
		// Reads go straight into their buffers, under a retrier that also heeds throttling.
		o.Retryer = aws.NopRetryer{}
		o.RetryMaxAttempts = 0
		o.HTTPClient = cfg.HTTPClient.(wholeAnswers).next
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.HTTPSignerV4 = watchedSigner{o.HTTPSignerV4}
		switch {
		case s.signer != nil:
			o.Credentials = aws.AnonymousCredentials{}
			o.HTTPClient = signedBy(s.signer, o.HTTPClient, b.region)
		case vended != nil:
			o.Credentials = vended
		// Nobody can write to a public bucket, so this is never meant for the warehouse.
		case p.is("s3.anonymous", true) && !s.isWarehouse:
			o.Credentials = aws.AnonymousCredentials{}
		}
		if s.signer != nil || p.is("s3.compat-mode", true) {
			b.sendsMD5 = true
			o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
			o.APIOptions = append(o.APIOptions, signFewHeaders)
		}
		if p.is("s3.requester-pays", true) {
			o.APIOptions = append(o.APIOptions, smithyhttp.SetHeaderValue("X-Amz-Request-Payer", "requester"))
		}
	})
	return b, nil
}

// address goes by the endpoint that is in effect, which the SDK may have from a variable or a profile.
func (p settings) address(o *s3.Options, endpoint string) {
	if endpoint != "" {
		o.BaseEndpoint = &endpoint
	}
	o.UsePathStyle = o.BaseEndpoint != nil
	if virtual, err := strconv.ParseBool(p["s3.force-virtual-addressing"]); err == nil {
		o.UsePathStyle = !virtual
	}
	if pathStyle, err := strconv.ParseBool(p["s3.path-style-access"]); err == nil {
		o.UsePathStyle = pathStyle
	}
}

// vendedKeys are those that a catalog has given, or nil.
func (s *Stores) vendedKeys() (aws.CredentialsProvider, error) {
	const id, secret, token = "s3.access-key-id", "s3.secret-access-key", "s3.session-token"
	if s.given.first(id, secret, token) == "" {
		return nil, nil
	}
	// The user's own session token is not for these keys.
	return settings{id: s.properties[id], secret: s.properties[secret], token: s.given[token]}.keys(S3)
}

// signFewHeaders keeps out of a signature the headers that Google's imitation of S3 and some gateways change on the way.
func signFewHeaders(stack *middleware.Stack) error {
	onRequest := func(id string, change func(http.Header)) middleware.FinalizeMiddleware {
		return middleware.FinalizeMiddlewareFunc(id, func(
			ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler,
		) (middleware.FinalizeOutput, middleware.Metadata, error) {
			change(in.Request.(*smithyhttp.Request).Header)
			return next.HandleFinalize(ctx, in)
		})
	}
	return cmp.Or(
		stack.Finalize.Insert(onRequest("DropHeaders", func(h http.Header) {
			maps.DeleteFunc(h, func(name string, _ []string) bool {
				return name == "Amz-Sdk-Invocation-Id" || name == "Amz-Sdk-Request" || name == "Accept-Encoding"
			})
		}), "Signing", middleware.Before),
		stack.Finalize.Insert(onRequest("RefuseGzip", func(h http.Header) { h.Set("Accept-Encoding", "identity") }), "Signing", middleware.After),
	)
}

func signedBy(sign Signer, next aws.HTTPClient, region func() string) aws.HTTPClient {
	return smithyhttp.ClientDoFunc(func(request *http.Request) (*http.Response, error) {
		request = request.Clone(request.Context())
		request.Header.Set("X-Amz-Content-Sha256", "UNSIGNED-PAYLOAD")
		// Signers tell the kind of a request by its query, and Java's SDK, for which they were written, does not add this.
		if query := request.URL.Query(); query.Has("x-id") && len(query) == 1 {
			request.URL.RawQuery = ""
		}
		if err := sign(request, region()); err != nil {
			return nil, identityError{text: err.Error()}
		}
		return next.Do(request)
	})
}
