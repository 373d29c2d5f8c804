package inspect

import (
	"fmt"
	"strconv"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/cache"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format/detect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// factsCache holds the facts of one table's unregistered remote files. Terraform
// asks for a scan up to three times in one apply, each time in a new process.
//
// A file's record is the key of its schema's record, then its stored facts.
type factsCache struct {
	dir     cache.Dir
	name    string
	schemas *detect.Schemas
}

func (in *Inspector) cacheFor(request Request) factsCache {
	name := fmt.Sprintf("footers %d %t %s %s", format.StoredVersion, request.CountAvroRows, in.Lake, request.Table)
	return factsCache{dir: in.Cache, name: name, schemas: in.schemas}
}

func keyOf(f *File) cache.Key {
	revision := f.Revision
	if f.Vector != nil {
		revision += " " + strconv.FormatUint(f.Vector.ID(), 16)
	}
	return cache.KeyOf(f.Path + "\x00" + f.ETag + revision + "\x00" + strconv.FormatInt(f.Size, 10) + " " + strconv.FormatInt(f.ModTime, 10))
}

// open returns a look-up that gives no facts for a miss. What it gives is valid until its next call.
func (c factsCache) open() (lookUp func(*File) format.Facts, done func()) {
	if c.dir == "" {
		return func(*File) format.Facts { return format.Facts{} }, func() {}
	}
	var record []byte
	pack, schemas := c.dir.Open(c.name), map[cache.Key]*format.Schema{}
	return func(f *File) format.Facts {
		var found bool
		record, found = pack.Get(keyOf(f), record)
		if !found || len(record) < len(cache.Key{}) {
			return format.Facts{}
		}
		schemaKey := cache.Key(record)
		if schemas[schemaKey] == nil {
			key, found := pack.Get(schemaKey, nil)
			if !found || len(key) == 0 {
				return format.Facts{}
			}
			schemas[schemaKey] = c.schemas.Intern(key)
		}
		facts, ok := format.ParseStored(record[len(schemaKey):], schemas[schemaKey])
		if !ok {
			return format.Facts{}
		}
		return facts
	}, pack.Close
}

// save replaces what is kept for the table. A file with a problem is left out: no error is remembered.
// So is one whose facts are no longer just its footer's.
func (c factsCache) save(files spill.Run[File]) error {
	if c.dir == "" {
		return nil
	}
	pack := c.dir.Create(c.name)
	defer pack.Close()
	var (
		record []byte
		stats  spill.BlobReader
	)
	keys := map[*format.Schema]cache.Key{}
	return files.Each(func(f *File) error {
		schema := f.Facts.Schema
		if f.State != diff.New || schema == nil || f.HasReadings() {
			return nil
		}
		key, written := keys[schema]
		if !written {
			key = cache.KeyOf(string(schema.Key))
			keys[schema] = key
			pack.Put(key, schema.Key)
		}
		compact, err := stats.Read(f.Stats)
		if err != nil {
			return err
		}
		facts := f.Facts
		facts.Stats = compact
		record = format.AppendStored(append(record[:0], key[:]...), facts)
		pack.Put(keyOf(f), record)
		return nil
	})
}
