package delta

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

const root = "s3://b/t/"

// line is an action as a writer has it, in JSON or in Parquet.
type line struct {
	Add        *fileLine      `json:"add,omitempty" parquet:"add,optional"`
	Remove     *fileLine      `json:"remove,omitempty" parquet:"remove,optional"`
	MetaData   *metadataLine  `json:"metaData,omitempty" parquet:"metaData,optional"`
	Protocol   *protocolLine  `json:"protocol,omitempty" parquet:"protocol,optional"`
	Sidecar    *sidecarLine   `json:"sidecar,omitempty" parquet:"sidecar,optional"`
	Checkpoint *versionLine   `json:"checkpointMetadata,omitempty" parquet:"checkpointMetadata,optional"`
	CommitInfo map[string]any `json:"commitInfo,omitempty" parquet:"-"`
}

type fileLine struct {
	Path     string             `json:"path" parquet:"path"`
	Values   map[string]*string `json:"partitionValues" parquet:"partitionValues"`
	Size     int64              `json:"size" parquet:"size"`
	Modified int64              `json:"modificationTime" parquet:"modificationTime"`
	Stats    string             `json:"stats,omitempty" parquet:"stats,optional"`
	Vector   *vectorLine        `json:"deletionVector,omitempty" parquet:"deletionVector,optional"`
}

type vectorLine struct {
	Type   string `json:"storageType" parquet:"storageType"`
	Place  string `json:"pathOrInlineDv" parquet:"pathOrInlineDv"`
	Offset *int32 `json:"offset,omitempty" parquet:"offset,optional"`
	Size   int32  `json:"sizeInBytes" parquet:"sizeInBytes"`
	Rows   int64  `json:"cardinality" parquet:"cardinality"`
}

type metadataLine struct {
	ID         string            `json:"id" parquet:"id"`
	Schema     string            `json:"schemaString" parquet:"schemaString"`
	Partitions []string          `json:"partitionColumns" parquet:"partitionColumns,list"`
	Settings   map[string]string `json:"configuration" parquet:"configuration"`
}

type protocolLine struct {
	Version int32    `json:"minReaderVersion" parquet:"minReaderVersion"`
	Reader  []string `json:"readerFeatures" parquet:"readerFeatures,list"`
	Writer  []string `json:"writerFeatures" parquet:"writerFeatures,list"`
}

type sidecarLine struct {
	Path string `json:"path" parquet:"path"`
}

type versionLine struct {
	Version int64 `json:"version" parquet:"version"`
}

func field(name, sparkType, metadata string) string {
	return fmt.Sprintf(`{"name":%q,"type":%s,"nullable":true,"metadata":{%s}}`, name, sparkType, metadata)
}

func structOf(fields ...string) string {
	return `{"type":"struct","fields":[` + strings.Join(fields, ",") + `]}`
}

func features(names ...string) line { return line{Protocol: &protocolLine{3, names, names}} }

func columns(settings map[string]string, fields ...string) line {
	return line{MetaData: &metadataLine{ID: "id", Schema: structOf(fields...), Settings: settings}}
}

func partitionedBy(sparkType string) line {
	l := columns(nil, field("n", `"long"`, ""), field("k", `"`+sparkType+`"`, ""))
	l.MetaData.Partitions = []string{"k"}
	return l
}

var (
	anyProtocol = features("deletionVectors")
	anyColumns  = columns(nil, field("n", `"long"`, ""))
)

func add(path string) line    { return line{Add: &fileLine{Path: path, Size: 9, Modified: 5}} }
func remove(path string) line { return line{Remove: &fileLine{Path: path}} }

func (l line) file() *fileLine {
	if l.Add != nil {
		return l.Add
	}
	return l.Remove
}

// deleting gives a file a vector, which is told from others by its count.
func (l line) deleting(rows int) line {
	l.file().Vector = &vectorLine{Type: "u", Place: "ab^-aqEH.-t@S}K{vb[*k^", Offset: new(int32(rows)), Size: 40, Rows: int64(rows)}
	return l
}

func (l line) in(key string, value *string) line {
	l.Add.Values = map[string]*string{key: value}
	return l
}

func asJSON(lines ...line) []byte {
	var out bytes.Buffer
	for _, l := range lines {
		_ = json.NewEncoder(&out).Encode(l) // It is plain data.
	}
	return out.Bytes()
}

// asParquet writes small row groups and pages, so that a few rows cross their ends.
func asParquet(t testing.TB, lines ...line) []byte {
	var out bytes.Buffer
	check.NoError(t, parquet.Write(&out, lines, parquet.MaxRowsPerRowGroup(5), parquet.PageBufferSize(64)))
	return out.Bytes()
}

// lake has one table, whose version n was committed in the second 100*(n+1).
type lake struct {
	testing.TB
	Store *memstore.Store
}

func newLake(t testing.TB, commits ...[]line) lake {
	l := lake{t, memstore.New()}
	for version, lines := range commits {
		l.commit(version, lines...)
	}
	return l
}

func created(lines ...line) []line { return append([]line{anyProtocol, anyColumns}, lines...) }

func timeOf(version int) time.Time { return time.Unix(100*int64(version+1), 0) }

func inLog(version int, suffix string) string {
	return fmt.Sprintf("%s_delta_log/%020d.%s", root, version, suffix)
}

func (l lake) commit(version int, lines ...line) {
	l.Store.Put(inLog(version, "json"), asJSON(lines...), timeOf(version))
}

func (l lake) read(query source.LogQuery) source.Table {
	l.Helper()
	query.Root = root
	table, err := Log{Stores: l.Store}.Read(l.Context(), spilltest.Space(), query)
	check.NoError(l, err)
	check.Equal(l, "root", table.Origin.Root, root)
	return table
}

// describe has the refusal, or else each file with its partition and its deleted rows.
func (l lake) describe(query source.LogQuery) string {
	l.Helper()
	table := l.read(query)
	if table.Refusal != nil {
		return "refused: " + table.Refusal.Cause
	}
	return strings.Join(spilltest.Map(l, table.Files, func(f source.File) string {
		text := strings.TrimPrefix(f.Path, root)
		for _, v := range f.Partition.Values() {
			text += " " + v.Key
			if !v.Null {
				text += "=" + v.Value
			}
		}
		if f.Vector != nil {
			text += fmt.Sprint(" -", f.Vector.Rows)
		}
		return text
	}), ", ")
}

func (l lake) has(query source.LogQuery, want string) {
	l.Helper()
	got := l.describe(query)
	if cause, isRefusal := strings.CutPrefix(want, "refused: "); isRefusal {
		check.Contains(l, got, "refused: ", cause)
	} else {
		check.Equal(l, "files", got, want)
	}
}

func asOf(at time.Time) source.LogQuery { return source.LogQuery{AsOf: source.Cutoff{Time: at}} }

var latest = source.LogQuery{}
