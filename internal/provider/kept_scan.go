package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/cache"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
)

const (
	// keptScansFolder lies in Terraform's data folder, which CI systems often carry from plan to apply.
	keptScansFolder = "iceberg-scans"
	// keptScansSize bounds what plans that were never applied leave there.
	keptScansSize = 512 << 20
)

// keptScans carry a scan that a plan has made itself to the plan that Terraform makes again at apply. Nothing
// else gets there: a create has no refresh, and the refresh of an update does not know its new arguments.
type keptScans struct {
	// The cache serves an apply in another folder of this machine.
	beside, cached cache.Dir
	catalog        string
	command        func() command
}

// keptScan is the file. Its version is that of a saved scan.
type keptScan struct {
	Version int            `json:"version"`
	Planner string         `json:"planner"`
	Review  *review.Review `json:"review"`
}

func newKeptScans(settings config.Settings, parent func() command) keptScans {
	return keptScans{
		beside: cache.Dir(filepath.Join(cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"), keptScansFolder)), cached: cache.Dir(settings.CacheDir),
		catalog: fmt.Sprint(settings.Catalog.String(), " ", settings.Catalog.Name, " ", settings.Catalog.Properties["warehouse"]), command: sync.OnceValue(parent),
	}
}

// keyOf is "" without as_of, which is all that tells one plan from another. The file's name is a hash of it.
func (k keptScans) keyOf(job addfiles.Job, args *config.Arguments, before prior) string {
	if job.AsOf.IsZero() || k.command().id == "" {
		return ""
	}
	return fmt.Sprintln("scan", k.catalog, job.Router.Prefix(), args.Hash(), job.AsOf.UnixNano(), before.who.ID)
}

// load returns nil unless this run applies a plan, so no plan ever shows the scan of an earlier one.
func (k keptScans) load(key string) *review.Review {
	if key == "" || !k.command().applies {
		return nil
	}
	for _, dir := range []cache.Dir{k.beside, k.cached} {
		var kept keptScan
		if encoded, found := dir.Get(key); found && json.Unmarshal(encoded, &kept) == nil && kept.Version == savedScanVersion && k.command().follows(kept.Planner) {
			return kept.Review
		}
	}
	return nil
}

// keep cannot fail: without the file, the apply scans again.
func (k keptScans) keep(key string, reviewed *review.Review) {
	if key == "" || k.command().hasPlanFile {
		return
	}
	encoded, _ := json.Marshal(keptScan{Version: savedScanVersion, Planner: k.command().id, Review: reviewed}) // A review is plain data.
	k.beside.Trim(keptScansSize)
	k.beside.Put(key, encoded)
	k.cached.Put(key, encoded)
}

func (k keptScans) forget(key string) {
	if key != "" {
		k.beside.Remove(key)
		k.cached.Remove(key)
	}
}
