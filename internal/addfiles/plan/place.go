package plan

import (
	"cmp"
	"slices"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// placement is what becomes of the candidates under one shape.
type placement struct {
	additions spill.Run[Addition]
	// first is the path of the first addition.
	first string
	// The files atFault contradict their folders or lie in bad ones. The unplaced ones fail for any other cause.
	atFault, unplaced failures
	// clashes are about some of the unplaced.
	clashes []*outlineVerdict
}

type failures struct {
	rows spill.Run[finding.Row]
	// unchecked counts the ORC and Avro files among them.
	unchecked int
}

// placer finds the partitions of files under one shape.
type placer struct {
	shape   *Shape
	options Options
	folders *folders
	// final judges against the shape with no change allowed.
	final     *evolve.Target
	modes     map[int]entry.Mode
	onlyExact bool
	probes    []*format.Probe
	bindings  map[*format.Schema]*entry.Binding
	outlines  map[outlineKey]*outlineVerdict
	clashes   []*outlineVerdict
	stats     inspect.StatsReader
	latest    directory

	// narrow remembers what narrowFilters found.
	narrow     map[fileShape][]string
	copies     map[copyKey]*Copy
	otherNames map[*format.Schema]otherNames
	// overruled has, by placeholder, the first file whose own column says otherwise.
	overruled map[string]string
}

// directory is what the files of one directory and partition have in common.
type directory struct {
	path       string
	folder     *folder
	values     *entry.FolderValues
	folderOnly []folderOnlyColumn
}

// newPlacer also returns warnings about the table's settings for metrics.
func newPlacer(shape *Shape, options Options) (pl *placer, warnings []string) {
	pl = &placer{
		shape: shape, options: options, final: evolve.NewTarget(&shape.Table, evolve.Options{}), onlyExact: options.Engines.NeedsExactBounds(),
		bindings: map[*format.Schema]*entry.Binding{}, outlines: map[outlineKey]*outlineVerdict{}, probes: shape.Spec.Probes(),
	}
	pl.modes, warnings = entry.Modes(shape.Root, shape.Properties, shape.SortOrder)
	return pl, warnings
}

// place goes through the candidates whose schemas the shape covers.
func (p *planner) place() (placed placement, err error) {
	pl, warnings := newPlacer(p.shape, p.Options)
	p.placer, pl.folders = pl, &p.folders
	for _, w := range warnings {
		p.warn(finding.BadConfiguration, "%s", w)
	}
	for _, c := range p.classes.withMembers {
		c.covered = c.group.Verdict.Allowed() || p.Options.SkipIncompatible && pl.final.Judge(new(p.groupOf(c))).Allowed()
	}
	additions := spill.NewWriter[Addition](p.space)
	atFault, unplaced := spill.NewWriter[finding.Row](p.scratch), spill.NewWriter[finding.Row](p.scratch)
	err = p.eachCandidate(func(f *inspect.File, c *class) error {
		if c != nil && !c.covered {
			return nil
		}
		addition, problem, err := p.placeAny(pl, f)
		if err != nil {
			return err
		}
		if problem == nil && !p.Options.AcceptUnchecked {
			problem = p.misreadInPlace(pl, &addition)
		}
		if problem == nil {
			placed.first = cmp.Or(placed.first, f.Path)
			return additions.Add(addition)
		}
		rows, failed := unplaced, &placed.unplaced
		if problem.Code == finding.PartitionFolderInvalid || problem.Code == finding.PartitionMismatch {
			rows, failed = atFault, &placed.atFault
		}
		if c == nil {
			failed.unchecked++
		}
		return cmp.Or(p.doubtPartition(pl, &addition), rows.Add(p.row(f, problem)))
	})
	placed.clashes = pl.clashes
	var errs [3]error
	placed.additions, errs[0] = additions.Finish()
	placed.atFault.rows, errs[1] = atFault.Finish()
	placed.unplaced.rows, errs[2] = unplaced.Finish()
	return placed, cmp.Or(err, cmp.Or(errs[:]...))
}

func (pl *placer) placeFile(f *inspect.File) (a Addition, problem *finding.Finding, err error) {
	a.File = *f
	var stats *format.Stats
	spec, schema := pl.shape.Spec, f.Facts.Schema
	if f.Facts.Format != format.Parquet {
		problem = pl.checkOutline(f)
	}
	if pl.options.Checks(f.Facts.Format) {
		a.Binding = pl.bind(schema)
		if spec.NeedsStats(a.Binding) {
			stats, err = pl.stats.Read(f)
		}
	}
	if problem != nil || err != nil {
		return a, problem, err
	}
	d := pl.directoryOf(f)
	a.Tuple, problem = pl.partition(d, &a, stats)
	if problem == nil && a.Binding != nil {
		problem = checkFolderOnly(d.folderOnly, a.Binding)
	}
	return a, problem, nil
}

// partition lets a file's own column decide where a placeholder of that name does not fit it. That may be a coincidence of names.
func (pl *placer) partition(d *directory, a *Addition, stats *format.Stats) ([]column.Value, *finding.Finding) {
	spec := pl.shape.Spec
	tuple, problem := spec.Partition(d.values, a.Binding, stats, pl.folders.keys)
	if problem == nil || a.Binding == nil || pl.folders.rules.Placeholders == nil {
		return tuple, problem
	}
	isHeld := func(h location.HiveFolder) bool {
		field := spec.FieldOf(h.Key)
		return h.IsCaptured && field >= 0 && a.Binding.Holds(spec.Fields[field].SourceID)
	}
	first := slices.IndexFunc(d.folder.hive, isHeld)
	if first < 0 {
		return tuple, problem
	}
	tuple, problem = spec.Partition(spec.ReadFolders(slices.DeleteFunc(slices.Clone(d.folder.hive), isHeld)), a.Binding, stats, pl.folders.keys)
	if key := d.folder.hive[first].Key; problem == nil && pl.overruled[key] == "" {
		put(&pl.overruled, key, a.Path)
	}
	return tuple, problem
}

func (pl *placer) bind(schema *format.Schema) *entry.Binding {
	if pl.bindings[schema] == nil {
		pl.bindings[schema] = entry.Bind(schema, pl.final.Match(schema), pl.modes)
		pl.bindings[schema].OnlyExact = pl.onlyExact
	}
	return pl.bindings[schema]
}

func (pl *placer) directoryOf(f *inspect.File) *directory {
	path, folder := location.Folder(f.Path), pl.folders.of(f)
	if path != pl.latest.path || folder != pl.latest.folder {
		values := pl.shape.Spec.ReadFolders(folder.hive)
		all := folder.hive
		if !pl.options.IsDeclared() {
			all = pl.folders.rules.All(f.Path)
		}
		pl.latest = directory{path: path, folder: folder, values: values, folderOnly: pl.shape.folderOnlyColumns(all, folder.hive, values)}
	}
	return &pl.latest
}
