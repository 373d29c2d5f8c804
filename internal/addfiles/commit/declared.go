package commit

import (
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

// declare stores what goes with the columns of a declared table. It comes after any change to the schema. base is nil for a table to be created.
func (ch *change) declare(base table.Metadata, shape *plan.Shape) error {
	if !shape.IsDeclared {
		return nil
	}
	var stored iceberg.Properties
	last, schemaID := ch.schema.HighestFieldID(), ch.schema.ID
	if base != nil {
		stored, last = base.Properties(), max(last, base.LastColumnID())
		for _, earlier := range base.Schemas() {
			schemaID = max(schemaID, earlier.ID)
		}
	}
	if string(shape.Given) != stored[evolve.GivenKey] {
		ch.updates = append(ch.updates, table.NewSetPropertiesUpdate(iceberg.Properties{evolve.GivenKey: string(shape.Given)}))
	}
	if shape.LastColumnID <= last {
		return nil
	}
	// Files still hold the columns that the source has dropped. Catalogs count only the ids that some schema has.
	reserving := shape.Root.Clone()
	reserving.Children = append(reserving.Children, &column.Field{ID: shape.LastColumnID, Name: evolve.ReservedName, Type: column.Of(column.Boolean)})
	schema, err := reserving.ToIceberg(schemaID+1, shape.Identifiers)
	if err == nil {
		ch.updates = append(ch.updates, catalog.AddSchema(schema, last))
	}
	return err
}

// addsBelow reports whether a new column has an id that no catalog would choose, since it is not above the table's last.
func addsBelow(changes []evolve.Change, last int) bool {
	return slices.ContainsFunc(changes, func(c evolve.Change) bool { return c.Action == evolve.Add && c.Path.Field().ID <= last })
}

// checkReserved makes sure that no engine will give a new column the id of one that the source has dropped.
func checkReserved(committed table.Metadata, shape *plan.Shape) error {
	if !shape.IsDeclared || committed.LastColumnID() >= shape.LastColumnID {
		return nil
	}
	return fmt.Errorf("%w: the catalog accepted it but did not reserve the field ids up to %d, which files still hold; "+
		"a column that an engine adds could show the values of a dropped one, so add none", ErrUnknown, shape.LastColumnID)
}
