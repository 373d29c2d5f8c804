package addfiles

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	icebergio "github.com/apache/iceberg-go/io"
	icebergtable "github.com/apache/iceberg-go/table"
	"github.com/apache/iceberg-go/table/dv"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog/memcatalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/rig/parquetfile"
)

type object = map[string]any

// logged is a world whose table db.a comes from a Delta log that the test writes.
type logged struct {
	*world
	version, serial int
	// files are the live ones, by name.
	files map[string]*loggedFile
	// isMapped is set if the columns have ids and other names in files.
	isMapped bool
	lastID   int
}

type loggedFile struct {
	ids     []int
	deleted []int
	add     object
}

func inLoggedWorld(t *testing.T, test func(l *logged)) {
	inWorld(t, func(w *world) {
		w.args.TableLogs, w.args.Mode, w.args.MaxShrinkPercent, w.args.FormatVersion = []string{"delta"}, new("mirror"), new(100), new(3)
		w.identity.ID = "one"
		test(&logged{world: w, files: map[string]*loggedFile{}})
	})
}

func (l *logged) commit(actions ...object) {
	var lines bytes.Buffer
	for _, a := range actions {
		must(0, json.NewEncoder(&lines).Encode(a))
	}
	time.Sleep(5 * time.Second)
	l.lake.Put(fmt.Sprintf("%sa/_delta_log/%020d.json", lakeURL, l.version), lines.Bytes(), time.Now())
	l.version++
	time.Sleep(5 * time.Second)
}

// declare takes columns as "name type", or in a mapped table as "name type id stored".
func (l *logged) declare(partitioning []string, columns ...string) {
	var fields []object
	for _, c := range columns {
		words := strings.Fields(c)
		field := object{"name": words[0], "type": strings.TrimSuffix(words[1], "!"), "nullable": !strings.HasSuffix(words[1], "!"), "metadata": object{}}
		if l.isMapped = len(words) > 2; l.isMapped {
			id := int(words[2][0] - '0')
			field["metadata"], l.lastID = object{"delta.columnMapping.id": id, "delta.columnMapping.physicalName": words[3]}, max(l.lastID, id)
		}
		fields = append(fields, field)
	}
	configuration, features := object{}, []string{"deletionVectors", "columnMapping", "typeWidening"}
	if l.isMapped {
		configuration = object{"delta.columnMapping.mode": "name", "delta.columnMapping.maxColumnId": fmt.Sprint(l.lastID)}
	}
	l.commit(
		object{"protocol": object{"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": features, "writerFeatures": features}},
		object{"metaData": object{
			"id": "t", "format": object{"provider": "parquet"}, "partitionColumns": append([]string{}, partitioning...), "configuration": configuration,
			"schemaString": string(must(json.Marshal(object{"type": "struct", "fields": fields}))),
		}})
}

// write returns the action that adds a new file.
func (l *logged) write(partition object, schema string, rows ...parquetfile.Row) object {
	l.serial++
	name, data, f := fmt.Sprint("f", l.serial), parquetfile.New(schema, rows...).Data, &loggedFile{}
	for _, row := range rows {
		f.ids = append(f.ids, row[0].(int))
	}
	// The log's time is not the store's.
	l.lake.Put(lakeURL+"a/"+name, data, time.Now().Add(time.Hour))
	f.add = object{"path": name, "size": len(data), "modificationTime": time.Now().UnixMilli(), "dataChange": true, "partitionValues": partition}
	l.files[name] = f
	return object{"add": f.add}
}

func (l *logged) writeIDs(partition object, ids ...int) object {
	var rows []parquetfile.Row
	for _, id := range ids {
		rows = append(rows, parquetfile.Row{id})
	}
	return l.write(partition, "id long", rows...)
}

func (l *logged) remove(name string) object {
	defer delete(l.files, name)
	return object{"remove": l.files[name].add}
}

// hide returns the actions that give a file a vector of these ids, or none.
func (l *logged) hide(name string, ids ...int) []object {
	f, positions := l.files[name], dv.NewRoaringPositionBitmap()
	for _, id := range ids {
		positions.Set(uint64(slices.Index(f.ids, id)))
	}
	before := f.add
	f.add, f.deleted = maps.Clone(before), ids
	delete(f.add, "deletionVector")
	if len(ids) > 0 {
		l.serial++
		path, blob := fmt.Sprint(lakeURL, "a/v", l.serial), must(dv.SerializeDV(positions))
		l.lake.Put(path, append([]byte{1}, blob...), time.Now())
		f.add["deletionVector"] = object{"storageType": "p", "pathOrInlineDv": path, "offset": 1, "sizeInBytes": len(blob) - 8, "cardinality": len(ids)}
	}
	return []object{{"remove": before}, {"add": f.add}}
}

// ids are those of the rows that the log has.
func (l *logged) ids() (ids []int) {
	for _, f := range l.files {
		ids = append(ids, slices.DeleteFunc(slices.Clone(f.ids), func(id int) bool { return slices.Contains(f.deleted, id) })...)
	}
	slices.Sort(ids)
	return ids
}

// lakeAndWarehouse lets iceberg-go read a table's data files.
type lakeAndWarehouse struct {
	icebergio.IO
	lake *memstore.Store
}

type openFile struct{ *bytes.Reader }

func (openFile) Close() error               { return nil }
func (openFile) Stat() (fs.FileInfo, error) { return nil, fs.ErrInvalid }

func (both lakeAndWarehouse) Open(path string) (icebergio.File, error) {
	o, err := both.lake.Stat(context.Background(), path)
	if err != nil {
		return both.IO.Open(path)
	}
	data := make([]byte, o.Size)
	return openFile{bytes.NewReader(data)}, both.lake.Read(context.Background(), o, 0, data)
}

func (l *logged) table() *icebergtable.Table {
	return must(l.catalog.Engine().Table(l.t.Context(), "db.a"))
}

// scan has the table's rows as iceberg-go reads them, in the order of their first column. It reads a column that only partitions have as null.
func (l *logged) scan() (rows []string) {
	stored := l.table()
	files := lakeAndWarehouse{must(stored.FS(l.t.Context())), l.lake}
	readable := icebergtable.New(stored.Identifier(), stored.Metadata(), stored.MetadataLocation(), func(context.Context) (icebergio.IO, error) { return files, nil }, nil)
	schema, batches, err := readable.Scan().ToArrowRecords(l.t.Context())
	must(0, err)
	for batch, err := range batches {
		for row := range int(must(batch, err).NumRows()) {
			var values []string
			for i := range schema.NumFields() {
				values = append(values, batch.Column(i).ValueStr(row))
			}
			rows = append(rows, strings.Join(values, "/"))
		}
	}
	slices.SortFunc(rows, func(a, b string) int {
		return strings.Compare(fmt.Sprintf("%6s", strings.Split(a, "/")[0]), fmt.Sprintf("%6s", strings.Split(b, "/")[0]))
	})
	return rows
}

// partitions are those of the table's files.
func (l *logged) partitions() (values []string) {
	for _, task := range must(l.table().Scan().PlanFiles(l.t.Context())) {
		values = append(values, fmt.Sprint(slices.Collect(maps.Values(task.File.Partition()))...))
	}
	slices.Sort(values)
	return values
}

// compact has an engine rewrite an unpartitioned table of ids.
func (l *logged) compact() {
	var rows []parquetfile.Row
	for _, id := range l.scan() {
		rows = append(rows, parquetfile.Row{must(json.Number(id).Int64())})
	}
	l.serial++
	ctx, engine, data := l.t.Context(), l.catalog.Engine(), parquetfile.New("1:id long", rows...).Data
	compacted := memcatalog.File{Path: fmt.Sprint(l.table().Location(), "/data/c", l.serial), Size: int64(len(data)), Rows: int64(len(rows))}
	l.lake.Put(compacted.Path, data, time.Now())
	must(0, engine.Compact(ctx, "db.a", must(engine.LiveFiles(ctx, "db.a")), compacted))
}

// follow applies a plan, after which the table is in sync, has no more work and passes the audit.
func (l *logged) follow() {
	l.t.Helper()
	shown := l.plan()
	l.want("the refusal", shown.Review.Tables["db.a"].Reason+rowsOf(shown.Errors), "")
	l.want("the failures", l.apply(shown.Review), "")
	after := l.plan().Review.Tables["db.a"]
	l.want("the next plan's work", after.Promise != nil, false)
	l.want("how the table stands", after.Now, shown.Review.Tables["db.a"].After)
	l.want("what is out of sync", after.Now.OutOfSync, "")
	l.want("its rows", after.Now.TableRows, len(l.ids()))
	l.want("the audit's findings", l.audit(), "")
}

func (l *logged) audit() string {
	var texts []string
	job := l.job()
	job.Options.ReadData = inspect.Always
	findings, _, err := must(l.engine().Audit(l.t.Context(), job)).Findings(10)
	for _, f := range must(findings, err) {
		texts = append(texts, string(f.Code)+": "+f.Error)
	}
	return strings.Join(texts, "\n")
}

func (l *logged) refusal() string { return l.plan().Review.Tables["db.a"].Reason }
