package addfiles

import (
	"context"
	"fmt"
	"strconv"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/cache"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

// footerCache holds the footers of one table's unregistered remote files. Terraform
// asks for a scan up to three times in one apply, each time in a new process.
//
// A file's record is the key of its schema's record, then its stored footer.
type footerCache struct {
	*Run
	dir  cache.Dir
	name string
}

func (r *Run) footerCache(table, example string, countAvro bool) footerCache {
	c := footerCache{Run: r, name: fmt.Sprintf("footers %d %t %s %s", format.StoredVersion, countAvro, r.job.Router.Prefix(), table)}
	// A local footer is as quick to read as its copy.
	if !location.IsLocal(example) {
		c.dir = r.engine.cache
	}
	return c
}

func fileKey(f *plan.File) cache.Key {
	return cache.KeyOf(f.Path + "\x00" + f.ETag + "\x00" + strconv.FormatInt(f.Size, 10) + " " + strconv.FormatInt(f.ModTime, 10))
}

// fill sets the footers that are kept, and returns the files that are left to read.
func (c footerCache) fill(ctx context.Context, files []*plan.File) (left []*plan.File, err error) {
	if c.dir == "" {
		return files, nil
	}
	pack := c.dir.Open(c.name)
	defer pack.Close()
	var record []byte
	schemas := map[cache.Key]*format.Schema{}
	for _, f := range files {
		var found bool
		if record, found = pack.Get(fileKey(f), record); !found || len(record) < len(cache.Key{}) {
			left = append(left, f)
			continue
		}
		schemaKey := cache.Key(record)
		if schemas[schemaKey] == nil {
			if key, found := pack.Get(schemaKey, nil); found && len(key) > 0 {
				schemas[schemaKey] = c.engine.schemas.Intern(key)
			} else {
				left = append(left, f)
				continue
			}
		}
		kept, ok := format.ParseStored(record[len(schemaKey):], schemas[schemaKey])
		if !ok {
			left = append(left, f)
			continue
		}
		f.Facts = kept
		f.Facts.Stats = nil
		if f.Stats, err = c.spool.put(kept.Stats); err != nil {
			return nil, err
		}
	}
	c.meter.add(len(files) - len(left))
	return left, ctx.Err()
}

// save replaces what is kept for the table. A file with a problem is left out: no error is remembered.
func (c footerCache) save(files []*plan.File) {
	if c.dir == "" {
		return
	}
	pack := c.dir.Create(c.name)
	defer pack.Close()
	var record, stats []byte
	keys := map[*format.Schema]cache.Key{}
	for _, f := range files {
		if f.Problem != nil {
			continue
		}
		key, written := keys[f.Schema]
		if !written {
			key = cache.KeyOf(string(f.Schema.Key))
			keys[f.Schema] = key
			pack.Put(key, f.Schema.Key)
		}
		var err error
		if stats, err = c.spool.get(f.Stats, stats); err != nil {
			return
		}
		facts := f.Facts
		facts.Stats = stats
		record = format.AppendStored(append(record[:0], key[:]...), facts)
		pack.Put(fileKey(f), record)
	}
}
