package catalog

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	icebergcatalog "github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/hadoop"
	"github.com/apache/iceberg-go/utils"
	"github.com/aws/aws-sdk-go-v2/aws"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// Catalog is an open catalog. Opening one changes nothing. It is safe for concurrent use.
type Catalog struct {
	Address
	aws func() (*aws.Config, error)
	// inner is nil for a SQL catalog whose database has not been set up.
	inner   icebergcatalog.Catalog
	release func()
	vends   atomic.Bool

	mu         sync.Mutex
	namespaces map[string]*namespace
}

// Open connects. sharedAWS gives the configuration for S3 clients, so that a thousand tables share one pool.
func Open(ctx context.Context, address Address, sharedAWS func() (*aws.Config, error)) (*Catalog, error) {
	c := &Catalog{Address: address, aws: sharedAWS, namespaces: map[string]*namespace{}, release: func() {}}
	var err error
	switch c.Type {
	case REST:
		err = c.openREST(ctx)
	case SQL:
		err = c.openSQL(ctx, false)
	case Glue:
		err = c.openGlue(ctx)
	case Hive:
		err = c.openHive(ctx)
	case Hadoop:
		c.inner, err = hadoop.NewCatalog(c.Name, c.Properties[warehouseKey], c.Properties)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// Close ends the connections.
func (c *Catalog) Close() { c.release() }

func (c *Catalog) propertiesWith(key, value string) map[string]string {
	p := map[string]string{key: value}
	for k, v := range c.Properties {
		if k != key {
			p[k] = v
		}
	}
	return p
}

// bind prepares a context for a call into iceberg-go. A broken AWS set-up is
// left for iceberg-go to report, if it turns out to need one.
func (c *Catalog) bind(ctx context.Context) context.Context {
	if warehouse := c.Properties[warehouseKey]; c.Type != REST && warehouse != "" && !strings.HasPrefix(warehouse, "s3") {
		return ctx
	}
	if cfg, err := c.aws(); err == nil {
		return utils.WithAwsConfig(ctx, cfg)
	}
	return ctx
}

func identifier(name string) []string { return strings.Split(name, ".") }

// Load returns a table by its full name, or nil if there is none.
func (c *Catalog) Load(ctx context.Context, name string) (*Table, error) {
	if c.inner == nil {
		return nil, nil
	}
	loaded, err := c.inner.LoadTable(c.bind(ctx), identifier(name))
	if errors.Is(err, icebergcatalog.ErrNoSuchTable) || errors.Is(err, icebergcatalog.ErrNoSuchNamespace) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &Table{catalog: c, loaded: loaded}, nil
}

// FoldsCase reports whether names that differ only in case are one table.
func (c *Catalog) FoldsCase() bool { return c.Type == Glue || c.Type == Hive }

// Hazard says why commits to this catalog are not safe, or "".
func (c *Catalog) Hazard() string {
	if c.Properties[sigV4NameKey] == "s3tables" {
		return "S3 Tables does not support files outside a table's location, though it may accept their commit. Register only files that you copied below that location."
	}
	if c.Type == Hadoop && !location.IsLocal(location.Respell(c.Properties[warehouseKey], "")) {
		return fmt.Sprintf("%s cannot commit safely: an object store has no atomic rename, so of two writers at once, one may be lost. "+
			"Make sure that nothing else writes to these tables, or use another type of catalog.", c.Address)
	}
	return ""
}
