package store

import (
	"context"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Read copies an earlier request of the SDK's where it can, since the SDK takes longer to build one than all else that happens to a file.
func (s *s3Store) Read(ctx context.Context, o Object, offset int64, buf []byte) error {
	in := &s3.GetObjectInput{Bucket: &s.bucket, Key: s.key(o.Path), Range: aws.String("bytes=" + span(offset, buf))}
	return s.call(ctx, len(buf), func(ctx context.Context, region s3Option) error {
		read := s.readBySDK
		if template := s.template.Load(); template.isFor(s.region(), time.Now()) && *in.Key != "" {
			read = template.read
		}
		answer, err := read(ctx, in, region)
		if err != nil {
			// The SDK may have learnt from this failure, as it does of a wrong clock.
			s.template.Store(nil)
			return err
		}
		answer.listed = o.ETag
		return answer.fill(o, offset, buf)
	})
}

// readBySDK keeps a request that has succeeded as the template for the next.
func (s *s3Store) readBySDK(ctx context.Context, in *s3.GetObjectInput, region s3Option) (ranged, error) {
	// Whether a read needs the key is found out for each object.
	if s.writing.customerKey != "" {
		return rangedOf(withCustomerKey(ctx, s.writing, s.client.GetObject, in, region))
	}
	seen := &readTemplate{client: s.client}
	out, err := s.client.GetObject(context.WithValue(ctx, templateKey{}, seen), in, region, seen.watch)
	if err == nil && seen.complete(*in.Key) {
		s.template.Store(seen)
	}
	return rangedOf(out, err)
}

// read takes only the usual answer itself. It has the SDK make sense of any other, and of any failure, without asking again.
func (t *readTemplate) read(ctx context.Context, in *s3.GetObjectInput, region s3Option) (ranged, error) {
	var (
		keys     aws.Credentials
		keysErr  error
		response *http.Response
	)
	if t.signing != nil {
		keys, keysErr = t.credentials.Retrieve(ctx)
	}
	err := keysErr
	if err == nil {
		response, err = t.send(ctx, keys, *in.Key, *in.Range) //nolint:bodyclose // Whoever fills the buffer closes it.
	}
	if err == nil && response.StatusCode == http.StatusPartialContent && response.ContentLength >= 0 {
		h := response.Header
		return ranged{body: response.Body, contentRange: h.Get("Content-Range"), length: response.ContentLength, version: etag(new(h.Get("Etag")))}, nil
	}
	return t.interpret(ctx, in, region, keys, keysErr, response, err)
}

func (t *readTemplate) interpret(
	ctx context.Context, in *s3.GetObjectInput, region s3Option, keys aws.Credentials, keysErr error, response *http.Response, sendErr error,
) (ranged, error) {
	out, err := t.client.GetObject(ctx, in, region, func(o *s3.Options) {
		o.HTTPClient = smithyhttp.ClientDoFunc(func(*http.Request) (*http.Response, error) { return response, sendErr })
		if t.signing != nil {
			o.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return keys, keysErr })
		}
	})
	if err != nil && response != nil {
		_ = response.Body.Close()
	}
	return rangedOf(out, err)
}

func rangedOf(out *s3.GetObjectOutput, err error) (ranged, error) {
	if err != nil {
		return ranged{}, err
	}
	return ranged{body: out.Body, contentRange: aws.ToString(out.ContentRange), length: aws.ToInt64(out.ContentLength), version: etag(out.ETag)}, nil
}
