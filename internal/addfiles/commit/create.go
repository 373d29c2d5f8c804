package commit

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	icebergcatalog "github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

func (c *Committer) creation(ctx context.Context) (*change, error) {
	shape := c.plan.Shape
	schema, err := shape.Root.ToIceberg(0, nil)
	if err != nil {
		return nil, err
	}
	blueprint := catalog.Blueprint{
		FormatVersion: shape.FormatVersion, Schema: schema, Spec: shape.Spec.ToIceberg(), SortOrder: shape.SortOrder,
		Properties: map[string]string{table.DefaultNameMappingKey: shape.Mapping}, Location: c.plan.Evidence.Site.Location,
	}
	maps.Copy(blueprint.Properties, shape.Properties)
	if shape.CreatesNamespace {
		if err := c.Catalog.CreateNamespace(ctx, c.plan.Table, blueprint.Location); err != nil {
			return nil, fmt.Errorf("creating its namespace: %w", err)
		}
	}
	staged, err := c.Catalog.Stage(ctx, c.plan.Table, blueprint)
	switch {
	case errors.Is(err, catalog.ErrCannotStage):
		return nil, c.createEmpty(ctx, blueprint, err)
	case errors.Is(err, icebergcatalog.ErrTableAlreadyExists):
		return nil, &catalog.WriteError{Err: err, Stale: true}
	case err != nil:
		return nil, fmt.Errorf("creating the table: %w", err)
	}
	if chosen := staged.Table.Metadata().Location(); blueprint.Location != "" && !plan.SameFolder(blueprint.Location, chosen) {
		return nil, fmt.Errorf("the catalog would put it at %s and not at %s; remove table_location to accept that", chosen, blueprint.Location)
	}
	ch := &change{
		target: staged.Table, schema: schema, shapeOnly: !staged.Certain,
		requirements: []table.Requirement{table.AssertCreate()}, updates: staged.Updates,
	}
	if ch.shapeOnly {
		return ch, nil
	}
	return ch, ch.declare(nil, shape)
}

// createEmpty is for a catalog that cannot stage. It numbers the columns anew, which files with embedded ids may not survive.
func (c *Committer) createEmpty(ctx context.Context, blueprint catalog.Blueprint, cause error) error {
	fresh := c.plan.Shape.Root.Clone()
	for path := range fresh.Walk() {
		path.Field().ID = column.NoID
	}
	fresh.Number(0)
	if fresh.JSON() != c.plan.Shape.Root.JSON() {
		if !strings.Contains(strings.ToLower(cause.Error()), "stag") {
			return fmt.Errorf("staging the table, which keeps the field ids in its files: %w", cause)
		}
		return fmt.Errorf("%w; without staged creation the field ids in the files cannot be kept, so rewrite them without ids", cause)
	}
	// The mapping follows with the files, once the ids are certain.
	delete(blueprint.Properties, table.DefaultNameMappingKey)
	return c.shapeFirst(func() error { return c.Catalog.CreateEmpty(ctx, c.plan.Table, blueprint) })
}
