package store

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// s3Store uses the SDK directly, as the other stores do, because the portable blob layer rewrites odd keys and hides versions.
type s3Store struct {
	client       *s3.Client
	bucket, root string
	retrier      *retrier
	writing      s3Writing
	// sendsMD5 is set where the SDK's own checksum cannot be used. A bucket with Object Lock wants one of the two.
	sendsMD5 bool
	// isWarehouse adds S3's message to its code. Not for the lake, where files with one cause must have one text.
	isWarehouse bool

	firstRegion    string
	foundRegion    *atomic.Pointer[string]
	followsRegions bool

	template atomic.Pointer[readTemplate]
}

type s3Option = func(*s3.Options)

func (s *s3Store) key(location string) *string { return aws.String(location[len(s.root):]) }

func (s *s3Store) region() string {
	if found := s.foundRegion.Load(); found != nil {
		return *found
	}
	return s.firstRegion
}

// call runs a request in the bucket's region, which it learns from the first answer that names another.
func (s *s3Store) call(ctx context.Context, size int, request func(ctx context.Context, region s3Option) error) error {
	return s.retrier.do(ctx, size, func(ctx context.Context) error {
		tried := s.region()
		err := request(ctx, func(o *s3.Options) { o.Region = tried })
		if right := regionIn(err); right != "" && right != tried && s.followsRegions {
			s.foundRegion.Store(&right)
			err = request(ctx, func(o *s3.Options) { o.Region = right })
		}
		if errors.As(err, new(*smithy.OperationError)) {
			return s.explain(err)
		}
		return err
	})
}

var (
	regionName      = regexp.MustCompile(`^[a-z0-9-]+$`)
	regionInMessage = regexp.MustCompile(`(?:expecting '|The )([a-z0-9-]+)(?:'| location constraint)`)
)

// regionIn returns the region that a failed request should have gone to, if its answer says.
func regionIn(err error) string {
	var response *smithyhttp.ResponseError
	if !errors.As(err, &response) || response.HTTPStatusCode() < http.StatusMovedPermanently || response.HTTPStatusCode() > http.StatusBadRequest {
		return ""
	}
	if region := response.Response.Header.Get("X-Amz-Bucket-Region"); regionName.MatchString(region) {
		return region
	}
	var api smithy.APIError
	if errors.As(err, &api) && isWrongRegion(api.ErrorCode()) {
		if named := regionInMessage.FindStringSubmatch(api.ErrorMessage()); named != nil {
			return named[1]
		}
	}
	return ""
}

func isWrongRegion(code string) bool {
	return code == "AuthorizationHeaderMalformed" || code == "IllegalLocationConstraintException"
}

func (s *s3Store) Stat(ctx context.Context, location string) (o Object, err error) {
	err = s.call(ctx, 0, func(ctx context.Context, region s3Option) error {
		out, err := withCustomerKey(ctx, s.writing, s.client.HeadObject, &s3.HeadObjectInput{Bucket: &s.bucket, Key: s.key(location)}, region)
		if err != nil {
			return err
		}
		o = Object{
			Path: location, Size: aws.ToInt64(out.ContentLength), ModTime: aws.ToTime(out.LastModified).UnixNano(), ETag: etag(out.ETag),
			Archived: isArchive(string(out.StorageClass)) || out.ArchiveStatus != "",
		}
		return nil
	})
	return o, err
}

// isArchive leaves out GLACIER_IR, which is read like any other class.
func isArchive(class string) bool {
	return class == string(types.StorageClassGlacier) || class == string(types.StorageClassDeepArchive)
}

func (s *s3Store) Resolve(path string) (string, error) { return path, nil }

func etag(quoted *string) string { return strings.Trim(aws.ToString(quoted), `"`) }

func (s *s3Store) explain(err error) error {
	var (
		identity identityError
		response *smithyhttp.ResponseError
		api      smithy.APIError
	)
	if errors.As(err, &identity) {
		if s.isWarehouse && strings.HasPrefix(identity.text, noCredentials) {
			identity.text += `; if a REST catalog is to sign the requests, set s3.remote-signing-enabled = "true"`
		}
		return identity.verdict()
	}
	if !errors.As(err, &response) || response.HTTPStatusCode() < http.StatusMultipleChoices {
		return transient{error: err}
	}
	status, code, message := response.HTTPStatusCode(), "", ""
	if errors.As(err, &api) {
		code = api.ErrorCode()
		if s.isWarehouse {
			message = ": " + api.ErrorMessage()
		}
	}
	answer := fmt.Errorf("S3 answered %d %s%s", status, code, message)
	switch {
	case code == "InvalidObjectState":
		return archived(answer)
	case code == "ExpiredToken", code == "InvalidToken":
		return fmt.Errorf("%w: %w", ErrDenied, answer)
	case status == http.StatusMovedPermanently, isWrongRegion(code):
		if region := regionIn(err); region != "" {
			return fmt.Errorf("%w: the bucket is in %s; set s3.region, and any endpoint, to that region", answer, region)
		}
		return fmt.Errorf("%w: the bucket is in another region; set s3.region to it", answer)
	case code == "RequestTimeout":
		return transient{error: answer}
	}
	return byStatus(status, answer)
}
