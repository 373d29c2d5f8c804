package addfiles

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/cache"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/detect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// DefaultRemoteReads is the number of footer reads in flight to an object store, unless the settings give one.
const DefaultRemoteReads = 128

// Settings are what all jobs of an engine share.
type Settings struct {
	Catalog catalog.Config
	// MaxReads is the number of footer reads in flight, or 0 for a default that suits the store.
	MaxReads int
	// CacheDir is "" for no cache.
	CacheDir string
}

// Engine plans and applies jobs against one catalog. It is safe for concurrent use.
type Engine struct {
	Address   catalog.Address
	maxReads  int
	stores    *store.Stores
	connector catalog.Connector
	cache     cache.Dir
	redactor  finding.Redactor
	schemas   detect.Schemas
}

// New checks the settings. It connects to nothing.
func New(settings Settings) (*Engine, error) {
	address, err := settings.Catalog.Resolve()
	if err != nil {
		return nil, err
	}
	stores := store.New(address.Properties, cmp.Or(settings.MaxReads, DefaultRemoteReads))
	return &Engine{
		Address: address, maxReads: settings.MaxReads, cache: cache.Dir(settings.CacheDir),
		stores: stores, connector: catalog.NewConnector(address, stores.AWS),
		redactor: finding.NewRedactor(address.Secrets()...),
	}, nil
}

func (e *Engine) readsFor(path string) int {
	if location.IsLocal(path) {
		return cmp.Or(e.maxReads, 2*runtime.GOMAXPROCS(0))
	}
	return cmp.Or(e.maxReads, DefaultRemoteReads)
}

// catalogError explains a catalog that cannot be used at all.
func (e *Engine) catalogError(err error) error {
	return fmt.Errorf("%s cannot be used: %s %s", e.Address, finding.Sentence(e.redactor.Text(err)), e.Address.Remedy(err))
}

// lakeError explains a lake that cannot be listed.
func (e *Engine) lakeError(folder string, err error) error {
	remedy := "Check the storage properties in the provider block and that the store is up, then plan again."
	switch {
	case errors.Is(err, store.ErrNotFound):
		remedy = "Check the bucket and folder in path_pattern, and create them if they are new."
	case errors.Is(err, store.ErrDenied):
		remedy = "Check the storage credentials, and that they may list that folder."
	}
	return fmt.Errorf("%s cannot be listed: %s %s", finding.Plain(folder), finding.Sentence(e.redactor.Text(err)), remedy)
}

// Job is one registration.
type Job struct {
	Router *route.Router
	// Files are absolute locations to take instead of a listing. Nil asks for a listing.
	Files []string
	// Options apply to each table that has no entry in Overrides.
	Options          plan.Options
	Overrides        map[string]plan.Options
	CreateNamespaces bool
	// OwnFiles are local files and folders that the caller writes, to be skipped should they lie in the lake.
	OwnFiles []string
	// Progress, if set, is called every few seconds, and when a phase ends.
	Progress func(Progress)
}

func (j *Job) optionsFor(table string) plan.Options {
	if options, ok := j.Overrides[table]; ok {
		return options
	}
	return j.Options
}

// Scope narrows a plan. The zero Scope takes in the whole lake as it is now.
type Scope struct {
	// Cutoff leaves files modified after that second for a later run.
	Cutoff time.Time
	// Admit, if set, is asked about each file that its table does not know yet.
	Admit func(table string, f *plan.File) bool
	// Only, if set, names the tables to plan, each with a folder that holds all its files.
	Only map[string]string
	// Remembered tables are checked for lost files even if no path routes to them any more.
	Remembered []string
}

func (s *Scope) isLate(modTime int64) bool {
	return !s.Cutoff.IsZero() && time.Unix(0, modTime).Unix() > s.Cutoff.Unix()
}
