package memcatalog

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/apache/iceberg-go"
	icebergcatalog "github.com/apache/iceberg-go/catalog"
	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
)

// version is a table as its last commit left it.
type version struct {
	number   int
	pointer  string
	metadata table.Metadata
}

// backend is the catalog as iceberg-go sees one. It heeds no injected faults.
type backend struct{ *Catalog }

// key needs the lock.
func (c *Catalog) key(levels ...string) string {
	name := strings.Join(levels, ".")
	if c.settings.traits.FoldsCase {
		return strings.ToLower(name)
	}
	return name
}

func (b backend) table(id table.Identifier, v version) *table.Table {
	return table.New(id, v.metadata, v.pointer, func(context.Context) (icebergio.IO, error) { return b.files, nil }, b)
}

func (b backend) LoadTable(ctx context.Context, id table.Identifier) (*table.Table, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	v, exists := b.tables[b.key(id...)]
	if !exists {
		return nil, fmt.Errorf("%w: %s", icebergcatalog.ErrNoSuchTable, b.key(id...))
	}
	return b.table(id, v), nil
}

func (b backend) CommitTable(
	ctx context.Context, id table.Identifier, requirements []table.Requirement, updates []table.Update,
) (table.Metadata, string, error) {
	if err := ctx.Err(); err != nil {
		return nil, "", err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	base := b.tables[b.key(id...)]
	for _, requirement := range requirements {
		if err := requirement.Validate(base.metadata); err != nil {
			return nil, "", fmt.Errorf("%w: %w", table.ErrCommitFailed, err)
		}
	}
	metadata, err := updated(base, updates)
	if err != nil {
		return nil, "", err
	}
	next, err := b.save(id, metadata)
	return next.metadata, next.pointer, err
}

func updated(base version, updates []table.Update) (table.Metadata, error) {
	if base.metadata != nil {
		return table.UpdateTableMetadata(base.metadata, updates, base.pointer)
	}
	// As a REST server does, start at the format version that the updates ask for.
	builder, err := table.NewMetadataBuilder(formatVersion(updates))
	if err != nil {
		return nil, err
	}
	for _, update := range updates {
		if err := update.Apply(builder); err != nil {
			return nil, err
		}
	}
	return builder.Build()
}

// formatVersion reads the updates as they travel, since their types are not exported.
func formatVersion(updates []table.Update) int {
	for _, update := range updates {
		var upgrade struct {
			Version int `json:"format-version"`
		}
		encoded, err := json.Marshal(update)
		if err == nil && json.Unmarshal(encoded, &upgrade) == nil && upgrade.Version > 0 {
			return upgrade.Version
		}
	}
	return table.DefaultFormatVersion
}

// save makes metadata the table's current one, as it reads back from its file. It needs the lock.
func (b backend) save(id table.Identifier, metadata table.Metadata) (version, error) {
	if _, err := b.namespace(id[:len(id)-1]); err != nil {
		return version{}, err
	}
	encoded, err := json.Marshal(metadata)
	if err != nil {
		return version{}, err
	}
	next := version{number: b.tables[b.key(id...)].number + 1}
	next.pointer = fmt.Sprintf("%s/metadata/%05d-%s.metadata.json", metadata.Location(), next.number, uuid.New())
	next.metadata, err = table.ParseMetadataBytes(encoded)
	if err != nil {
		return version{}, err
	}
	b.tables[b.key(id...)] = next
	return next, b.files.WriteFile(next.pointer, encoded)
}

// CreateTable only stages the table if it is asked to, and then leaves the commit to its caller.
func (b backend) CreateTable(
	ctx context.Context, id table.Identifier, schema *iceberg.Schema, options ...icebergcatalog.CreateTableOpt,
) (*table.Table, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	config := configOf(options)
	b.mu.Lock()
	defer b.mu.Unlock()
	levels := id[:len(id)-1]
	namespace, err := b.namespace(levels)
	if err != nil {
		return nil, err
	}
	if _, exists := b.tables[b.key(id...)]; exists {
		return nil, fmt.Errorf("%w: %s", icebergcatalog.ErrTableAlreadyExists, b.key(id...))
	}
	folder := cmp.Or(namespace["location"], b.settings.warehouse+"/"+b.key(levels...)+".db")
	location := cmp.Or(config.Location, folder+"/"+id[len(id)-1])
	metadata, err := table.NewMetadata(schema, config.PartitionSpec, config.SortOrder, location, config.Properties)
	switch {
	case err != nil:
		return nil, err
	case len(config.StagedUpdates) > 0 && b.settings.cannotStage:
		return nil, catalog.ErrCannotStage
	case len(config.StagedUpdates) > 0:
		return b.table(id, version{metadata: metadata}), nil
	}
	created, err := b.save(id, metadata)
	if err != nil {
		return nil, err
	}
	return b.table(id, created), nil
}

func configOf(options []icebergcatalog.CreateTableOpt) icebergcatalog.CreateTableCfg {
	config := icebergcatalog.NewCreateTableCfg()
	for _, option := range options {
		option(&config)
	}
	return config
}

func (b backend) CreateNamespace(_ context.Context, levels table.Identifier, properties iceberg.Properties) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, exists := b.namespaces[b.key(levels...)]; exists {
		return fmt.Errorf("%w: %s", icebergcatalog.ErrNamespaceAlreadyExists, b.key(levels...))
	}
	b.namespaces[b.key(levels...)] = maps.Clone(properties)
	return nil
}

func (b backend) LoadNamespaceProperties(_ context.Context, levels table.Identifier) (iceberg.Properties, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.namespace(levels)
}

// namespace needs the lock.
func (b backend) namespace(levels table.Identifier) (iceberg.Properties, error) {
	properties, exists := b.namespaces[b.key(levels...)]
	if !exists {
		return nil, fmt.Errorf("%w: %s", icebergcatalog.ErrNoSuchNamespace, b.key(levels...))
	}
	return maps.Clone(properties), nil
}
