package addfiles

import (
	"context"
	"fmt"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/overlay"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

// locate finds where a table lies, or will.
func (r *run) locate(ctx context.Context, t table) (site plan.Site, err error) {
	listed, options := t.listed, r.optionsFor(t.listed)
	route, err := listed.Route()
	if err == nil && options.Location != nil && route != "" {
		if site.Wanted, err = r.Router.Locate(options.Location, route); err != nil {
			err = fmt.Errorf("table_location: %w", err)
		}
	}
	if err != nil {
		return site, err
	}
	var told catalog.Site
	if t.base != nil {
		told = t.base.Site()
	} else if listed.Files.Len() > 0 || listed.Declared() != nil {
		if told, err = r.catalog.NewSite(ctx, listed.Name, site.Wanted); err != nil {
			return site, err
		}
	}
	site.Location, site.NamespaceMissing, site.Refusal, site.Cautions = told.Location, told.NamespaceMissing, told.Refusal, told.Cautions
	site.Shown = site.Location
	if below, ok := strings.CutPrefix(location.Respell(site.Location, ""), r.WorkDir+"/"); ok && site.Location != "" {
		site.Shown = "./" + below
	}
	if origin := listed.Origin; origin != nil && origin.Root != "" && site.Location != "" && location.Within(origin.Root, location.Respell(site.Location, origin.Root)+"/") {
		site.Refusal = finding.New(finding.TableRefused, "its location %s lies within %s, whose own clean-up, such as VACUUM, would delete the table's metadata, "+
			"and whose readers might take it for data. Set table_location to a folder outside it, for a new table", site.Shown, origin.Name).About("The table would lie inside its source")
	}
	site.LowerCaseColumns = r.catalog.Traits().Names.LowerCaseColumns()
	return site, nil
}

// folders are where a table's own files are written. Until it exists, no engine has written data for it.
func (r *run) folders(t table) catalog.Folders {
	if t.base != nil {
		return t.base.Folders()
	}
	if t.site.Location == "" {
		return catalog.Folders{}
	}
	return catalog.Folders{Metadata: catalog.FoldersOf(t.site.Location, r.optionsFor(t.listed).Properties).Metadata}
}

// sift takes the table's own files out of what the source listed. The Answer has no Source if there is nothing to ask.
func (r *run) sift(ctx context.Context, t table) (overlay.Answer, error) {
	scratch := t.space.Scratch()
	defer scratch.Release()
	folders := r.folders(t)
	question, err := overlay.Ask(scratch, overlay.Input{
		Source: t.listed, Diff: t.diff, Metadata: t.base.Metadata(), MetadataFolder: folders.Metadata, DataFolders: folders.Data,
		Sweeps: func(path string) bool { return !r.NamesFiles() && r.Router.Covers(t.listed.Name, path) },
	})
	if err != nil || question.Footers.New == 0 {
		return overlay.Answer{}, err
	}
	read, err := r.inspector.Inspect(ctx, scratch, scratch, inspect.Request{Table: t.listed.Name + " own", Diff: question.Footers, Done: uncounted})
	if err != nil {
		return overlay.Answer{}, err
	}
	return question.Decide(t.space.Child(), read)
}

// survey completes a site with how it lies to the source, once the table's own files are out of that.
func (r *run) survey(t table) (plan.Site, error) {
	site := t.site
	site.Strays, site.FirstStray = t.own.Strays, t.own.FirstStray
	inside, err := t.listed.FirstIn(site.Location)
	site.HoldsLake, site.LakeIsApart = inside != nil, r.lakeIsApart
	if err != nil || t.base != nil || site.Wanted == "" || site.Refusal != nil {
		return site, err
	}
	folder := r.folders(t).Metadata
	if hidden, err := t.listed.FirstIn(folder); hidden != nil || err != nil {
		site.Refusal = finding.New(finding.TableRefused, "table_location would keep its metadata in %s, where the source has files; choose another location", folder)
		return site, err
	}
	folder, err = t.listed.Spelled(site.Location)
	if other := r.Router.Route(folder + "data/0.parquet").Table; !r.NamesFiles() && other != "" && other != t.listed.Name {
		site.Refusal = finding.New(finding.TableRefused, "table_location gives %s, where path_pattern would take its own files for those of %s; "+
			"choose another location, or add that folder to exclude", site.Location, other)
	}
	return site, err
}
