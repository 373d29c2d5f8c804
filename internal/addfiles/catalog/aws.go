package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	icebergglue "github.com/apache/iceberg-go/catalog/glue"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/glue"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// awsIdentity returns who we are to a catalog on AWS, and where it is.
func (c *Catalog) awsIdentity(service store.AWSService, regionKey string) (aws.Config, error) {
	cfg, err := c.stores.AWS(service)
	// No default: in a region that was guessed, every table would seem to be missing.
	cfg.Region = cmp.Or(cfg.Region, c.Properties["s3.region"])
	if err == nil && cfg.Region == "" {
		err = errors.New("it has no AWS region; set the property " + regionKey + ", or AWS_REGION")
	}
	return cfg, err
}

func (*connector) openGlue(_ context.Context, c *Catalog) error {
	cfg, err := c.glueConfig()
	if err != nil {
		return err
	}
	c.inner, err = icebergglue.NewCatalog(icebergglue.WithAwsConfig(cfg), icebergglue.WithAwsProperties(c.Properties))
	return err
}

// GlueClient is for a Glue catalog that is a source. stores has the address's properties.
func (a Address) GlueClient(stores *store.Stores) (*glue.Client, error) {
	cfg, err := (&Catalog{Address: a, stores: stores}).glueConfig()
	if err != nil {
		return nil, err
	}
	return glue.NewFromConfig(cfg), nil
}

func (c *Catalog) glueConfig() (aws.Config, error) {
	cfg, err := c.awsIdentity(store.Glue, icebergglue.Region)
	if err != nil {
		return cfg, err
	}
	if cfg.Retryer, err = glueRetryer(c.Properties); err != nil {
		return cfg, err
	}
	cfg.HTTPClient = glueWatch{cfg.HTTPClient}
	if endpoint := c.Properties[icebergglue.Endpoint]; endpoint != "" {
		// Not cfg.BaseEndpoint, which a variable or a profile would beat.
		cfg.ServiceOptions = []func(string, any){func(_ string, options any) {
			if o, ok := options.(*glue.Options); ok {
				o.BaseEndpoint = &endpoint
			}
		}}
	}
	return cfg, nil
}

// glueRetryer takes glue.max-retries for the number of attempts, as PyIceberg and iceberg-go do.
func glueRetryer(p map[string]string) (func() aws.Retryer, error) {
	options := []func(*retry.StandardOptions){store.Retrying}
	if text := p[icebergglue.MaxRetries]; text != "" {
		n, err := strconv.Atoi(text)
		if err != nil || n < 0 {
			return nil, fmt.Errorf("the property %s is %q; give a number of attempts", icebergglue.MaxRetries, text)
		}
		options = append(options, func(o *retry.StandardOptions) { o.MaxAttempts = max(n, 1) })
	}
	switch mode := p[icebergglue.RetryMode]; mode {
	case "", "standard", "legacy":
		return func() aws.Retryer { return retry.NewStandard(options...) }, nil
	case "adaptive":
		return func() aws.Retryer {
			return retry.NewAdaptiveMode(func(o *retry.AdaptiveModeOptions) { o.StandardOptions = options })
		}, nil
	default:
		return nil, fmt.Errorf("the property %s is %q; write standard or adaptive", icebergglue.RetryMode, mode)
	}
}
