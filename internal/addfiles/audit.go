package addfiles

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/audit"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// Audit compares the job's tables with its source, and with it those that are expected even if no path goes to them.
// An error means that the source or the catalog cannot be used at all; its text is safe to show.
func (e *Engine) Audit(ctx context.Context, job Job, expected ...string) (audit.Report, error) {
	space := e.ground.Pool.NewSpace()
	defer space.Release()
	space.StopWhen(ctx.Err)
	r, err := e.open(ctx, job, space, time.Now())
	if err != nil {
		return audit.Report{}, err
	}
	// What an earlier run saw proves nothing about this one.
	options := r.inspector.Options
	r.cache, options.Cache = "", ""
	r.inspector = inspect.New(options)
	defer r.close()

	result, err := r.auditAll(ctx, r.auditor.Options, expected)
	if ctx.Err() != nil {
		return audit.Report{}, fmt.Errorf("the audit was cut short: %w", context.Cause(ctx))
	}
	return result, err
}

func (r *run) auditAll(ctx context.Context, options audit.Options, expected []string) (audit.Report, error) {
	remembered := slices.Clone(expected)
	if fixed := r.Router.FixedTable(); fixed != "" {
		remembered = append(remembered, fixed)
	}
	listed, leftovers, err := r.listAll(ctx, source.Selection{AsOf: r.AsOf, Remembered: remembered})
	if err != nil {
		return audit.Report{}, err
	}
	options.Source = r.source()
	auditor, files := audit.New(options), 0
	for _, t := range listed {
		files += t.Files.Len()
	}
	meter := report.StartMeter(r.Progress, "auditing", files)
	defer meter.Stop()

	var pool errgroup.Group
	pool.SetLimit(tablesAtOnce)
	results, errs := make([]audit.Result, len(listed)), make([]error, len(listed))
	for i, t := range listed {
		pool.Go(func() error {
			errs[i] = finding.Guarded(func() (err error) {
				results[i], err = r.auditTable(ctx, auditor, t, slices.Contains(expected, t.Name))
				return err
			})()
			if errs[i] != nil {
				results[i] = audit.Unjudged(t.Name, finding.New(audit.AuditIncomplete, "the table could not be compared: %s", r.redactor.Text(errs[i])))
			}
			meter.Add(t.Files.Len())
			return nil
		})
	}
	_ = pool.Wait() // Each table keeps its own error.
	if len(errs) > 0 && !slices.ContainsFunc(errs, func(err error) bool { return !isUnreachable(err) }) {
		return audit.Report{}, unusable(r.catalog.Address, r.redactor, errs[0])
	}
	whole := audit.Report{Tables: slices.DeleteFunc(results, audit.Result.IsEmpty), Unrouted: leftovers.Unrouted}
	whole.ExistsElsewhere = !whole.HasTable() && r.anyExists(ctx, leftovers.Elsewhere)
	return whole, nil
}

// listAll returns the last that the source says of each table, in the order of their names.
func (r *run) listAll(ctx context.Context, selection source.Selection) (tables []source.Table, leftovers source.Leftovers, err error) {
	latest := map[string]source.Table{}
	leftovers, err = r.list(ctx, selection, func(listed source.Table) { latest[listed.Name] = listed })
	return slices.SortedFunc(maps.Values(latest), func(a, b source.Table) int { return cmp.Compare(a.Name, b.Name) }), leftovers, err
}

// loadError is a failure of the catalog itself.
type loadError struct{ error }

func (e loadError) Unwrap() error { return e.error }

func isUnreachable(err error) bool {
	failure, ofCatalog := err.(loadError) //nolint:errorlint // auditTable does not wrap it.
	return ofCatalog && catalog.Unreachable(failure.error)
}

func (r *run) auditTable(ctx context.Context, auditor *audit.Auditor, listed source.Table, expected bool) (_ audit.Result, err error) {
	if err := cmp.Or(ctx.Err(), listed.Err); err != nil {
		return audit.Result{}, err
	}
	t := table{listed: listed, admission: diff.Admission{AsOf: r.AsOf}.For(listed), space: r.space.Child(), refusal: listed.Refusal}
	defer t.space.Release()
	if t.base, err = r.catalog.Load(ctx, listed.Name); err != nil {
		return audit.Result{}, loadError{err}
	}
	if t, err = r.compare(ctx, t); err != nil {
		return audit.Result{}, err
	}
	options := r.OptionsFor(listed.Name).From(listed.Origin)
	if why := cmp.Or(t.refusal, options.Twins(t.base.Metadata())); why != nil {
		return audit.Unjudged(listed.Name, why), nil
	}
	scratch := t.space.Scratch()
	wanted, err := auditor.ToRead(scratch, t.diff)
	if err != nil {
		return audit.Result{}, err
	}
	files, err := r.inspector.Inspect(ctx, scratch, scratch, inspect.Request{Table: listed.Name, Diff: wanted, CountAvroRows: true, Done: uncounted})
	if err != nil {
		return audit.Result{}, err
	}
	return auditor.Judge(ctx, r.space.Child(), audit.Input{
		Listed: listed, Naming: options.Naming, Table: t.base, Expected: expected || listed.Declared() != nil, Diff: t.diff, Files: files, Folders: options.FolderRules(t.base.Metadata()),
		OpenCopy: t.base.OpenDataFile, Converts: options.ConvertFiles, ReadData: options.ReadData,
	})
}
