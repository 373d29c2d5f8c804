package store

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"strconv"

	icebergio "github.com/apache/iceberg-go/io"
	icebergs3 "github.com/apache/iceberg-go/io/gocloud/s3"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
)

func awsConfig(properties map[string]string, connections int) (*aws.Config, error) {
	// The configuration outlives any one request.
	cfg, err := icebergs3.ParseAWSConfig(context.Background(), properties)
	if err != nil {
		return nil, err
	}
	timeout, err := requestTimeout(properties)
	if err != nil {
		return nil, err
	}
	client, ok := cfg.HTTPClient.(*awshttp.BuildableClient)
	if !ok {
		client = awshttp.NewBuildableClient()
	}
	// The SDK keeps 10 idle connections a host, and would open a new one for nearly every footer.
	pooled := client.WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConns = 0
		t.MaxIdleConnsPerHost = connections
		t.ResponseHeaderTimeout = timeout
	}).Freeze()
	cfg.HTTPClient = wholeAnswers{next: pooled, timeout: timeout}
	// Its warnings repeat, on standard error, what the failed call returns.
	cfg.Logger = logging.Nop{}
	cfg.Region = cmp.Or(cfg.Region, "us-east-1")
	cfg.Retryer = func() aws.Retryer {
		return retry.NewStandard(func(o *retry.StandardOptions) {
			o.MaxAttempts = attempts
			o.RateLimiter = ratelimit.None
			o.Backoff = retry.NewExponentialJitterBackoff(20 * firstWait)
		})
	}
	return cfg, nil
}

func (s *Stores) openS3(bucket string, retrier *retrier) (Store, error) {
	cfg, err := s.AWS()
	if err != nil {
		return nil, err
	}
	client := s3.NewFromConfig(*cfg, func(o *s3.Options) {
		if endpoint := cmp.Or(s.properties[icebergio.S3EndpointURL], os.Getenv("AWS_S3_ENDPOINT")); endpoint != "" {
			o.BaseEndpoint = &endpoint
		}
		o.UsePathStyle = o.BaseEndpoint != nil
		if virtual, err := strconv.ParseBool(s.properties[icebergio.S3ForceVirtualAddressing]); err == nil {
			o.UsePathStyle = !virtual
		}
		if pathStyle, err := strconv.ParseBool(s.properties["s3.path-style-access"]); err == nil {
			o.UsePathStyle = pathStyle
		}
		if anonymous, _ := strconv.ParseBool(s.properties["s3.anonymous"]); anonymous {
			o.Credentials = aws.AnonymousCredentials{}
		}
		// The lake's reads go straight into their buffers, under a retrier that also heeds throttling.
		o.Retryer = aws.NopRetryer{}
		o.HTTPClient = cfg.HTTPClient.(wholeAnswers).next
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	})
	return &s3Store{client: client, bucket: bucket, root: "s3://" + bucket + "/", retrier: retrier}, nil
}
