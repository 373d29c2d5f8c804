package addfiles

import (
	"context"
	"maps"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

// ownOverrides are Overrides and EmptyOverrides without the tables of other shards.
func (j Job) ownOverrides() (overridden map[string]plan.Options, empty []string) {
	overridden = maps.Clone(j.Overrides)
	maps.DeleteFunc(overridden, func(table string, _ plan.Options) bool { return !j.Shard.Has(table) })
	return overridden, slices.DeleteFunc(slices.Clone(j.EmptyOverrides), func(table string) bool { return !j.Shard.Has(table) })
}

// overlaps is plan.Overlaps with the tables of other shards too. Those are not loaded, so each is taken to lie where it would be created.
func (r *run) overlaps(ctx context.Context, tables []table, elsewhere map[string]string) map[string]*finding.Finding {
	plans, lakes, locations := plansOf(tables), lakesOf(tables), map[string]string{}
	if !slices.ContainsFunc(plans, (*plan.Plan).IsPlaced) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(elsewhere)) {
		route := elsewhere[name]
		lakes[name] = location.Folder(route)
		if place := r.OptionsFor(name).Location; place != nil {
			locations[name], _ = r.Router.Locate(place, route) // Its own shard refuses a table for which this fails.
			continue
		}
		site, err := r.catalog.NewSite(ctx, name, "")
		if err != nil {
			return refusePlaced(plans, finding.New(finding.TableRefused, "it is not known whether its table_location overlaps the location of %s, of another shard, "+
				"since the catalog failed for that table's namespace: %s Plan again", name, finding.Sentence(r.redactor.Text(err))))
		}
		locations[name] = site.Location
	}
	return plan.Overlaps(plans, lakes, locations)
}

func refusePlaced(plans []*plan.Plan, why *finding.Finding) map[string]*finding.Finding {
	refused := map[string]*finding.Finding{}
	for _, p := range plans {
		if p.IsPlaced() {
			refused[p.Table] = why
		}
	}
	return refused
}

// anyExists reports whether the catalog shows one of the other shards' tables. That tells a shard without a table from a mistyped source.
func (r *run) anyExists(ctx context.Context, elsewhere map[string]string) bool {
	return slices.ContainsFunc(slices.Sorted(maps.Keys(elsewhere)), func(name string) bool {
		found, err := r.catalog.Load(ctx, name)
		return err == nil && found != nil
	})
}
