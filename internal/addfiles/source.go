package addfiles

import (
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/listing"
)

// source is where the job's files come from.
func (r *run) source() source.Source {
	if r.metastore != nil {
		return r.metastoreSource()
	}
	if r.FilesFrom != "" {
		return listing.Files{Lake: r.lake, Paths: listing.PathFile{Name: r.FilesFrom, WorkDir: r.WorkDir}}
	}
	if r.Files != nil {
		return listing.Files{Lake: r.lake, Paths: listing.PathList(r.Files)}
	}
	return listing.Folders{Lake: r.lake, OwnFolders: r.catalog.OwnFolders}
}

func (j Job) zoneOf(table string) *time.Location { return j.OptionsFor(table).SourceZone }
