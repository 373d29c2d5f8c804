package addfiles

import (
	"cmp"
	"context"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/delta"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/metastore"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/metastore/glue"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/metastore/hive"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// MetastoreOpener connects to a metastore that is a source.
type MetastoreOpener func(ctx context.Context, address catalog.Address) (metastore.Client, error)

// openMetastores takes the stores that have the source's properties, and with them its AWS identity.
func openMetastores(stores *store.Stores) MetastoreOpener {
	return func(ctx context.Context, address catalog.Address) (metastore.Client, error) {
		if address.Type == catalog.Hive {
			connections, closer, err := address.HiveClient(ctx)
			return hive.New(connections, closer), err
		}
		server, err := address.GlueClient(stores)
		return glue.New(server, address.Properties[config.GlueIDKey]), err
	}
}

// metastoreOf is nil unless the job has one. The source lacks its lake.
func (e *Engine) metastoreOf(job Job) *metastore.Source {
	if job.Metastore == nil {
		return nil
	}
	address := e.settings.Reach(*job.Metastore)
	s := &metastore.Source{
		Kind: "Hive", Name: "the Hive metastore at " + address.URI, IsCatalog: address.SameMetastore(e.settings.Catalog),
		Connect: func(ctx context.Context) (metastore.Client, error) { return e.ground.Metastores(ctx, address) },
		Hint: func(err error) string {
			return cmp.Or(address.SourceHint(err), "Check metastore.uri, and that the metastore is up and lets the provider read that table.")
		},
	}
	if address.Type == catalog.Glue {
		s.Kind, s.Name = "Glue", strings.TrimSpace("the Glue catalog "+address.Properties[config.GlueIDKey])
		s.Hint = func(error) string {
			return "Check metastore.catalog_id, and the region and the AWS credentials in lake_properties, or else in properties. " +
				"They need glue:GetDatabases, GetTables, GetTable and GetPartitions."
		}
	}
	return s
}

func (r *run) metastoreSource() source.Source {
	s := *r.metastore
	s.Lake, s.Delta = r.lake, delta.Log{Stores: r.lake.Stores, Redactor: r.redactor}
	return s
}
