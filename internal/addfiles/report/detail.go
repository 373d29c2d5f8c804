package report

import (
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// These bound what report_file has of one table.
const (
	detailedSchemas = 20
	detailedColumns = 1000
	detailedErrors  = 20
)

// Detail is what report_file has of a table beyond its report.
type Detail struct {
	Schemas     []SchemaDetail `json:"schemas,omitempty"`
	MoreSchemas int            `json:"moreSchemas,omitempty"`
	// Changes are the columns of a new table, or the changes to the schema of an existing one.
	Changes    []string   `json:"changes,omitempty"`
	Errors     []ErrorRow `json:"errors,omitempty"`
	MoreErrors int        `json:"moreErrors,omitempty"`
}

// SchemaDetail is one schema of a table's new files.
type SchemaDetail struct {
	Key     string `json:"key"`
	Files   int    `json:"files"`
	Columns string `json:"columns"`
	// Reasons say why it is not allowed.
	Reasons []string `json:"reasons,omitempty"`
}

// SchemaChanges are those that the commit makes to an existing table.
func SchemaChanges(p *plan.Plan) []evolve.Change {
	if !p.Commits() || p.Base == nil {
		return nil
	}
	return p.Shape.Changes
}

// DetailsOf has each plan's by its table, and that of the paths without a table under "".
func DetailsOf(plans []*plan.Plan, unrouted spill.Run[finding.Row]) (map[string]Detail, error) {
	var outside Detail
	err := outside.noteErrors(unrouted)
	all := map[string]Detail{"": outside}
	for i := 0; i < len(plans) && err == nil; i++ {
		all[plans[i].Table], err = detailOf(plans[i])
	}
	return all, err
}

// detailOf puts the schemas that are not allowed first, so that those are never the ones left out.
func detailOf(p *plan.Plan) (Detail, error) {
	all := p.Evidence.Schemas
	all = slices.Concat(slices.DeleteFunc(slices.Clone(all), func(g plan.SchemaVerdict) bool { return g.Verdict.Allowed() }), slices.DeleteFunc(slices.Clone(all), isIncompatible))
	d := Detail{MoreSchemas: max(len(all)-detailedSchemas, 0), Changes: finding.Texts(SchemaChanges(p))}
	for _, g := range all[:len(all)-d.MoreSchemas] {
		columns := finding.Abridge(g.Schema.Root.Short(g.Schema.HasIDs), detailedColumns)
		d.Schemas = append(d.Schemas, SchemaDetail{
			Key: g.Schema.Label(), Files: g.Files, Columns: finding.Plain(strings.Join(columns, ", ")), Reasons: finding.Abridge(g.Verdict.Reasons, detailedErrors),
		})
	}
	if p.Creates() {
		for _, c := range p.Shape.Root.Children {
			d.Changes = append(d.Changes, finding.Plain("create "+optionality(c)+" "+c.Name+" "+c.ShortType(false)))
		}
	}
	d.Changes = finding.Abridge(d.Changes, detailedColumns)
	err := d.noteErrors(p.Errors)
	return d, err
}

// noteErrors takes the rows of files that are at fault themselves before those that only share their table's fate.
func (d *Detail) noteErrors(rows spill.Run[finding.Row]) error {
	var own, shared []ErrorRow
	err := rows.Each(func(row *finding.Row) error {
		into := &own
		if row.Code == finding.TableRefused {
			into = &shared
		}
		if len(*into) < detailedErrors {
			*into = append(*into, ErrorRow{File: finding.Plain(row.File), Code: string(row.Code), Error: clip(row.Message(), 2*shownCause)})
		}
		return nil
	})
	d.Errors = slices.Concat(own, shared[:min(len(shared), detailedErrors-len(own), shownReasons)])
	d.MoreErrors = rows.Len() - len(d.Errors)
	return err
}
