package faulttest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	icebergcatalog "github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	icebergsql "github.com/apache/iceberg-go/catalog/sql"
	_ "github.com/apache/iceberg-go/io/gocloud/s3"
	"github.com/apache/iceberg-go/table"
	"github.com/apache/iceberg-go/utils"
	"github.com/aws/aws-sdk-go-v2/aws"
	_ "modernc.org/sqlite"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// otherEngine is iceberg-go, whose manifest readers and transactions the provider does not use. It judges
// and disturbs the soak, for which PyIceberg is too slow. Its own data files exist in manifests alone.
type otherEngine struct {
	ctx     context.Context //nolint:containedctx // It carries the S3 connection pool, and lives as long as the test.
	catalog icebergcatalog.Catalog
}

func newOtherEngine(t *testing.T, s *laketest.Site) *otherEngine {
	o := &otherEngine{ctx: t.Context()}
	if s.Catalog.Properties["s3.endpoint"] != "" {
		client := laketest.S3(t).Client.Options()
		config := &aws.Config{Region: client.Region, Credentials: client.Credentials, HTTPClient: client.HTTPClient}
		o.ctx = utils.WithAwsConfig(o.ctx, config)
	}
	if file := terraform.Catalog(s.Catalog).Database(); file != "" {
		db, err := sql.Open("sqlite", "file:"+file+"?_txlock=immediate&_pragma=busy_timeout(60000)")
		check.NoError(t, err)
		t.Cleanup(func() { _ = db.Close() })
		o.catalog, err = icebergsql.NewCatalog("default", db, icebergsql.SQLite, s.Catalog.With(map[string]string{"warehouse": s.Catalog.Warehouse}).Properties)
		check.NoError(t, err)
		return o
	}
	var err error
	o.catalog, err = rest.NewCatalog(o.ctx, "other", s.Catalog.URI, rest.WithAdditionalProps(s.Catalog.Properties))
	check.NoError(t, err)
	return o
}

// read returns a table and its live files, or nil if there is no such table.
func (o *otherEngine) read(name string) (*table.Table, []iceberg.DataFile, error) {
	t, err := o.catalog.LoadTable(o.ctx, strings.Split(name, "."))
	if errors.Is(err, icebergcatalog.ErrNoSuchTable) || errors.Is(err, icebergcatalog.ErrNoSuchNamespace) {
		return nil, nil, nil
	}
	if err != nil || t.CurrentSnapshot() == nil {
		return t, nil, err
	}
	files, err := t.FS(o.ctx)
	if err != nil {
		return nil, nil, err
	}
	manifests, err := t.CurrentSnapshot().Manifests(files)
	if err != nil {
		return nil, nil, err
	}
	var live []iceberg.DataFile
	for _, m := range manifests {
		for entry, err := range m.Entries(files, true) {
			if err != nil {
				return nil, nil, err
			}
			live = append(live, entry.DataFile())
		}
	}
	return t, live, nil
}

func ownFile(t *table.Table, name string, rows int64) []iceberg.DataFile {
	builder, err := iceberg.NewDataFileBuilder(t.Spec(), iceberg.EntryContentData, t.Location()+"/data/"+name, iceberg.ParquetFile, nil, nil, nil, rows, 100)
	if err != nil {
		panic(err)
	}
	return []iceberg.DataFile{builder.Build()}
}

// replace commits one snapshot that removes and adds files.
func (o *otherEngine) replace(t *table.Table, removed, added []iceberg.DataFile) error {
	tx := t.NewTransaction()
	err := tx.AssertRefSnapshotID(table.MainBranch)
	if len(removed) == 0 {
		err = errors.Join(err, tx.AddDataFiles(o.ctx, added, nil, table.WithoutDuplicateCheck()))
	} else {
		err = errors.Join(err, tx.ReplaceDataFilesWithDataFiles(o.ctx, removed, added, nil))
	}
	if err == nil {
		_, err = tx.Commit(o.ctx)
	}
	return err
}

func (o *otherEngine) addColumn(t *table.Table, name string) error {
	tx := t.NewTransaction()
	err := tx.UpdateSchema(true, false).AddColumn([]string{name}, iceberg.PrimitiveTypes.String, "", false, nil).Commit()
	if err == nil {
		_, err = tx.Commit(o.ctx)
	}
	return err
}

// expire forgets all snapshots but the current one, and deletes no file.
func (o *otherEngine) expire(t *table.Table) error {
	for _, s := range t.Metadata().Snapshots() {
		if s.SnapshotID == t.CurrentSnapshot().SnapshotID {
			continue
		}
		update := table.NewRemoveSnapshotsUpdate([]int64{s.SnapshotID}, false)
		if _, _, err := o.catalog.CommitTable(o.ctx, t.Identifier(), []table.Requirement{}, []table.Update{update}); err != nil {
			return fmt.Errorf("expiring a snapshot: %w", err)
		}
	}
	return nil
}
