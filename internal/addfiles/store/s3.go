package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// s3Store uses the SDK directly, because the portable blob layer rewrites odd keys and hides ETags.
type s3Store struct {
	client       *s3.Client
	bucket, root string
	retrier      *retrier
}

func (s *s3Store) key(location string) *string { return aws.String(location[len(s.root):]) }

func (s *s3Store) Read(ctx context.Context, o Object, offset int64, buf []byte) error {
	span := fmt.Sprintf("%d-%d", offset, offset+int64(len(buf))-1)
	in := &s3.GetObjectInput{Bucket: &s.bucket, Key: s.key(o.Path), Range: aws.String("bytes=" + span)}
	return s.retrier.do(ctx, len(buf), func(ctx context.Context) error {
		out, err := s.client.GetObject(ctx, in)
		if err != nil {
			return s3Error(err)
		}
		defer func() { _ = out.Body.Close() }()
		// Comparing the answer's ETag works on stores that ignore If-Match too.
		tag, got := etag(out.ETag), aws.ToString(out.ContentRange)
		switch {
		case tag != "" && o.ETag != "" && tag != o.ETag:
			return ErrChanged
		case got == "" && (offset > 0 || aws.ToInt64(out.ContentLength) != o.Size):
			return errors.New("the store ignored the range of a read")
		case got != "" && got != fmt.Sprintf("bytes %s/%d", span, o.Size):
			return ErrChanged
		}
		return fill(buf, out.Body)
	})
}

// fill reads all of buf, and the end of the body too, so that the connection is used again.
func fill(buf []byte, body io.Reader) error {
	if _, err := io.ReadFull(body, buf); err != nil {
		return transient{error: fmt.Errorf("the answer broke off: %w", err)}
	}
	_, _ = io.CopyN(io.Discard, body, 1)
	return nil
}

func (s *s3Store) Stat(ctx context.Context, location string) (o Object, err error) {
	err = s.retrier.do(ctx, 0, func(ctx context.Context) error {
		out, err := s.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &s.bucket, Key: s.key(location)})
		if err != nil {
			return s3Error(err)
		}
		o = Object{Path: location, Size: aws.ToInt64(out.ContentLength), ModTime: aws.ToTime(out.LastModified).UnixNano(), ETag: etag(out.ETag)}
		return nil
	})
	return o, err
}

func (s *s3Store) Resolve(path string) (string, error) { return path, nil }

func etag(quoted *string) string { return strings.Trim(aws.ToString(quoted), `"`) }

func s3Error(err error) error {
	var (
		response *smithyhttp.ResponseError
		api      smithy.APIError
		signing  *v4.SigningError
	)
	if errors.As(err, &signing) || strings.Contains(err.Error(), "get identity:") {
		return fmt.Errorf("%w: no AWS credentials were found; set s3.access-key-id and s3.secret-access-key in properties, or use AWS's usual variables or profile", ErrDenied)
	}
	if !errors.As(err, &response) || response.HTTPStatusCode() < http.StatusMultipleChoices {
		return transient{error: err}
	}
	status := response.HTTPStatusCode()
	code := ""
	if errors.As(err, &api) {
		code = api.ErrorCode()
	}
	answer := fmt.Errorf("S3 answered %d %s", status, code)
	switch {
	case status == http.StatusNotFound:
		return fmt.Errorf("%w: %w", ErrNotFound, answer)
	case code == "InvalidObjectState":
		return fmt.Errorf("%w: the object is archived, and must be restored first", answer)
	case status == http.StatusForbidden, status == http.StatusUnauthorized, code == "ExpiredToken", code == "InvalidToken":
		return fmt.Errorf("%w: %w", ErrDenied, answer)
	case status == http.StatusPreconditionFailed, status == http.StatusRequestedRangeNotSatisfiable:
		return ErrChanged
	case status == http.StatusMovedPermanently, code == "AuthorizationHeaderMalformed":
		return fmt.Errorf("%w: the bucket is in another region; set s3.region in properties", answer)
	case status == http.StatusTooManyRequests, status == http.StatusServiceUnavailable:
		return transient{error: answer, throttled: true}
	case status >= http.StatusInternalServerError, status == http.StatusRequestTimeout, code == "RequestTimeout":
		return transient{error: answer}
	}
	return answer
}
