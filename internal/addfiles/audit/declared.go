package audit

import (
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// takeShape reads the table's metadata, and holds its columns against those that the source declares.
func (t *tableAudit) takeShape() (err error) {
	t.shape, err = shapeOf(t.Table.Metadata())
	if err != nil || t.Listed.Declared() == nil {
		return err
	}
	existing, err := evolve.TableOf(t.Table.Metadata())
	if err != nil {
		return err
	}
	declared, why := evolve.Declare(evolve.Declaring{Declaration: t.Listed.Declared(), Existing: existing, Naming: t.Naming})
	if why != nil {
		t.find("", SchemaMismatch, "%s", why.Cause)
		return nil
	}
	t.shape.declared = declared
	t.count(declaredColumns, t.Files.Len())
	differences := finding.Texts(declared.Changes)
	for _, path := range declared.Kept {
		differences = append(differences, "drop "+path.String())
	}
	if len(differences) > 0 {
		t.find("", SchemaMismatch, "to have the columns of %s, it would have to: %s", t.Listed.Origin.Name, strings.Join(finding.Abridge(differences, 5), "; "))
	}
	return nil
}

// matchDeclared is match where the source says which column a field is, whatever it is called now or once was.
func (m *matcher) matchDeclared(inTable *column.Field, path column.Path, id int) *column.Field {
	var filled *column.Field
	if i := slices.IndexFunc(inTable.Children, func(c *column.Field) bool { return c.ID == id }); i >= 0 {
		filled = inTable.Children[i]
	}
	switch meant := m.declared.Column(inTable, path.Field()); {
	case filled != nil && (meant == nil || meant.ID != id):
		m.fault(ColumnMismapped, "column %q is read as %q, and its source does not read it so", path, m.fields[id])
	case filled != nil:
		return filled
	case meant != nil && m.fields[meant.ID] != nil:
		m.fault(ColumnMismapped, "column %q is not read, so %q is null in its rows", path, m.fields[meant.ID])
	default:
		m.hasDropped = true
	}
	return nil
}
