package main

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite"

	"terraform.local/terraform-provider-iceberg/bench/objectstore"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// A site is where one contender works: a working folder that is also its home and has a SQLite catalog,
// and a warehouse on the same kind of storage as the lake.
type site struct {
	terraform.Workdir
	catalog terraform.Catalog
	store   *objectstore.Store // nil for local files
}

func (b *bench) newSite(store *objectstore.Store) (site, error) {
	dir, err := os.MkdirTemp(b.runs, "site")
	s := site{terraform.Workdir{Dir: dir, Env: terraform.Environment(dir)}, terraform.SQLite(dir), store}
	s.catalog.Warehouse = s.Path("warehouse")
	if store != nil {
		s.catalog.Warehouse, s.catalog.Properties = objectstore.Root+"/"+filepath.Base(dir), store.Properties()
		s.Env = append(s.Env, store.Environment()...)
	}
	return s, err
}

// requests returns the requests since the last call, or nil for local files.
func (s site) requests() *objectstore.Requests {
	if s.store == nil {
		return nil
	}
	return new(s.store.TakeRequests())
}

// tables returns the metadata location of each table in a namespace.
func (s site) tables(ctx context.Context, namespace string) (map[string]string, error) {
	db, err := sql.Open("sqlite", s.catalog.Database())
	if err != nil {
		return nil, err
	}
	defer db.Close()
	rows, err := db.QueryContext(ctx, "SELECT table_name, metadata_location FROM iceberg_tables WHERE table_namespace = ?", namespace)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	locations := map[string]string{}
	for rows.Next() {
		var name, location string
		if err := rows.Scan(&name, &location); err != nil {
			return nil, err
		}
		locations[name] = location
	}
	return locations, rows.Err()
}
