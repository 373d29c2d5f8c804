package plan

import (
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/follow"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// Site is where a table lies, or will.
type Site struct {
	// Location is "" if the catalog will choose it. Wanted is what table_location gives the table, or "".
	Location, Wanted string
	// Shown is Location, from the working folder if it lies there, so that a plan may be applied in another checkout.
	Shown            string
	NamespaceMissing bool
	// Refusal says why no table can be created there.
	Refusal *finding.Finding
	// Cautions are what is known against a commit.
	Cautions finding.Warnings
	// LowerCaseColumns says what a capital in a column's name leads to in this catalog, or is "".
	LowerCaseColumns string
	// HoldsLake is set if files of the source lie below Location.
	HoldsLake bool
	// LakeIsApart is set if the source is reached with other properties than the warehouse.
	LakeIsApart bool
	// Strays counts the files that engines wrote there and that no snapshot has, and FirstStray is the first.
	Strays     int
	FirstStray string
}

const orphanCleanUp = "the table lies on top of its lake, where orphan clean-up (remove_orphan_files) deletes every file that no snapshot has: " +
	"new, excluded and rejected files of the lake too"

// warnOfSite is the last step of a plan, since most of it matters only if there is work.
func (p *planner) warnOfSite() error {
	site, plan := p.Site, p.plan
	if site.Strays > 0 {
		p.warn(finding.EngineFiles, "skipped %s with field ids in the table's own data folder (first: %s). "+
			"Such files come from an engine that has not committed them, or has left them behind", finding.Plural(site.Strays, "file"), site.FirstStray)
	}
	if plan.HasWork() {
		plan.Warnings = plan.Warnings.With(site.Cautions...)
	}
	if p.Metadata != nil && site.Wanted != "" && !SameFolder(site.Wanted, site.Location) {
		p.warn(finding.OptionIgnored, "table_location applies only at creation, and the table lies at %s", site.Location)
	}
	if !plan.Commits() {
		return nil
	}
	switch {
	case !site.HoldsLake:
	case follow.CollectsGarbage(plan.Shape.Properties):
		p.warn(finding.OrphanHazard, "%s. Never run it on this table, or set the table's property gc.enabled to false, which makes Spark refuse it", orphanCleanUp)
	case plan.Creates():
		p.warn(finding.OrphanHazard, "%s. The table gets gc.enabled=false, which makes Spark refuse it; other engines may not, so never run it on this table", orphanCleanUp)
	}
	if site.HoldsLake && site.LakeIsApart && plan.Creates() {
		p.warn(finding.LocationUnusable, "the table lies on top of its lake, but its metadata is written with properties, and not with lake_properties; "+
			"make sure that those reach the same store, and may write to %s", site.Shown)
	}
	if site.LowerCaseColumns != "" && (plan.Creates() || len(plan.Shape.Changes) > 0) {
		for path := range plan.Shape.Root.Walk() {
			if name := path.Field().Name; name != strings.ToLower(name) {
				p.warn(finding.NameRejected, "column %q has a capital in its name, and %s", path, site.LowerCaseColumns)
				break
			}
		}
	}
	return nil
}

// noteMaintenance is for a new table that points at the lake's own files, and lets engines delete them.
func (p *planner) noteMaintenance() {
	if plan := p.plan; plan.Creates() && plan.Copied.Files < plan.Added.Files && follow.CollectsGarbage(plan.Shape.Properties) {
		plan.Notes = plan.Notes.With(finding.Warn(finding.MaintenanceHazard,
			"the new table owns its files, so an engine's snapshot expiry or DROP TABLE PURGE can delete them from the lake, unless the table's property gc.enabled is false").
			CuredIf("the lake must keep its files", finding.Set("table_properties", map[string]string{follow.GCKey: "false"})))
	}
}

// SameFolder reports whether two locations are one folder.
func SameFolder(a, b string) bool { return folderOf(a) == folderOf(b) }

func folderOf(stored string) string {
	return location.Respell(strings.TrimSuffix(stored, "/")+"/", "")
}

// IsPlaced reports whether the table is to be created where table_location says.
func (p *Plan) IsPlaced() bool { return p.Creates() && p.Evidence.Site.Wanted != "" }

// Overlaps refuses each table that table_location would create around, at or inside the location of another, or around
// another's files. lakes has the folder that holds each table's files. The maintenance of one would delete the other's.
// others has the locations of tables without a plan, or "".
func Overlaps(plans []*Plan, lakes, others map[string]string) map[string]*finding.Finding {
	tablesAt, placed := map[string][]string{}, map[string]string{}
	for _, p := range plans {
		if site := p.Evidence.Site; site.Location != "" && (p.Base != nil || p.Creates()) {
			tablesAt[folderOf(site.Location)] = append(tablesAt[folderOf(site.Location)], p.Table)
			if p.IsPlaced() {
				placed[p.Table] = site.Location
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(others)) {
		if at := others[name]; at != "" {
			tablesAt[folderOf(at)] = append(tablesAt[folderOf(at)], name)
		}
	}
	refused := map[string]*finding.Finding{}
	refuse := func(table, other, what string) {
		if placed[table] != "" && table != other && refused[table] == nil {
			refused[table] = refusal("table_location gives %s, which overlaps %s of %s, so that cleaning up one table could delete files of the other; "+
				"give each table a folder of its own", placed[table], what, other)
		}
	}
	around := func(folder string, visit func(table string)) {
		for ; len(placed) > 0 && folder != ""; folder = location.Parent(folder) {
			for _, table := range tablesAt[folder] {
				visit(table)
			}
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(tablesAt)) {
		for _, inner := range tablesAt[folder] {
			around(folder, func(outer string) {
				refuse(outer, inner, "the location")
				refuse(inner, outer, "the location")
			})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(lakes)) {
		around(lakes[name], func(outer string) { refuse(outer, name, "the files") })
	}
	return refused
}
