package addfiles

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/audit"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/cache"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/commit"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/listing"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/metastore"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// tablesAtOnce is the number of tables being planned or committed side by side.
const tablesAtOnce = 24

// Engine plans and applies jobs against one catalog. It is safe for concurrent use.
type Engine struct {
	settings config.Settings
	ground   Ground
	redactor finding.Redactor
	copying  commit.CopyBudget
}

// Ground is what an engine stands on.
type Ground struct {
	Catalog catalog.Connector
	Stores  store.Opener
	// Lake, if set, serves the source, and Stores only the files in the warehouse.
	Lake store.Opener
	Pool *spill.Pool
	// ExactFiles, if set, takes the place of review.ExactFiles.
	ExactFiles int
	// Metastores serves the jobs whose source is one.
	Metastores MetastoreOpener
}

// New returns an engine on the catalog and the stores that the settings name. It connects to nothing.
func New(settings config.Settings) *Engine {
	reads := cmp.Or(settings.MaxReads, inspect.DefaultRemoteReads)
	stores := store.New(settings.Catalog.Properties, reads)
	ground := Ground{Catalog: catalog.NewConnector(settings.Catalog, stores), Stores: stores, Pool: spill.NewPool(spill.DefaultMemory)}
	ofSource := stores
	if len(settings.Lake) > 0 {
		ofSource = store.New(settings.Lake, reads)
		ground.Lake = ofSource
	}
	ground.Metastores = openMetastores(ofSource)
	return NewOn(settings, ground)
}

// NewOn returns an engine on any ground.
func NewOn(settings config.Settings, ground Ground) *Engine {
	return &Engine{settings: settings, ground: ground, redactor: finding.NewRedactor(settings.Secrets()...), copying: commit.NewCopyBudget()}
}

// Job is one registration.
type Job struct {
	config.Spec
	Identity source.Identity
	// Progress, if set, is called several times a second, and when a phase ends.
	Progress func(report.Progress)
}

// run is the stages, set up for one job. It holds the catalog open until it is closed.
type run struct {
	Job
	catalog   *catalog.Catalog
	lake      listing.Lake
	inspector *inspect.Inspector
	// auditor finds repairs. It has no source, which only a whole audit asks.
	auditor  *audit.Auditor
	cache    cache.Dir
	redactor finding.Redactor
	space    *spill.Space
	copying  commit.CopyBudget
	// exactFiles is how many files a review names one by one.
	exactFiles int
	// began is when the source was first asked.
	began time.Time
	// lakeIsApart is set if the source has properties of its own.
	lakeIsApart bool
	// metastore is nil unless that is the source.
	metastore *metastore.Source
}

func (e *Engine) open(ctx context.Context, job Job, space *spill.Space, began time.Time) (*run, error) {
	opened, err := e.ground.Catalog.Open(ctx)
	if err != nil {
		return nil, unusable(e.settings.Catalog, e.redactor, err)
	}
	stores, inWarehouse := e.ground.storesFor(job, opened)
	dir := cache.Dir(e.settings.CacheDir)
	own := slices.DeleteFunc([]string{job.ErrorsFile, job.ReportFile, e.settings.ProgressFile, e.settings.Catalog.SQLiteFile, e.settings.CacheDir}, func(path string) bool { return path == "" })
	return &run{
		Job: job, catalog: opened, cache: dir, redactor: e.redactor, space: space, copying: e.copying, began: began, lakeIsApart: len(e.settings.Lake) > 0, metastore: e.metastoreOf(job),
		lake:       listing.Lake{Router: job.Router, Stores: stores, InWarehouse: inWarehouse, Redactor: e.redactor, Space: space, OwnFiles: own, Logs: e.logsFor(job, stores), ZoneOf: job.zoneOf},
		exactFiles: cmp.Or(e.ground.ExactFiles, review.ExactFiles),
		auditor:    audit.New(audit.Options{Router: job.Router, Stores: stores, Redactor: e.redactor}),
		inspector: inspect.New(inspect.Options{
			Stores: stores, Redactor: e.redactor, MaxReads: e.settings.MaxReads, Cache: dir, Lake: job.Router.Prefix(),
		}),
	}, nil
}

// storesFor also returns which paths are the warehouse's, or nil if that makes no difference. A table has files on both sides
// once an engine has written to it, and one that was looked for on the wrong side would seem to be gone.
func (g Ground) storesFor(job Job, opened *catalog.Catalog) (store.Opener, func(path string) bool) {
	if g.Lake == nil {
		return g.Stores, nil
	}
	inWarehouse := func(path string) bool {
		if job.Metastore != nil {
			// Its tables may lie anywhere in the warehouse's folder, as they do if it is the catalog too.
			return opened.InLoadedTable(path)
		}
		// A table may lie on top of its lake.
		inSource := job.Router.Prefix() != "" && strings.HasPrefix(path, job.Router.Prefix())
		return !inSource && opened.InWarehouse(path)
	}
	return store.Split{Lake: g.Lake, Warehouse: g.Stores, InWarehouse: inWarehouse}, inWarehouse
}

func (r *run) close() {
	r.catalog.Close()
	r.cache.Trim(cache.MaxSize)
}

// unusable explains a catalog that cannot be used at all.
func unusable(address catalog.Address, redactor finding.Redactor, err error) error {
	return fmt.Errorf("%s cannot be used: %s %s", address, finding.Sentence(redactor.Text(err)), address.Remedy(err))
}
