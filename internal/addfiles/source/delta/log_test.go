package delta

import (
	"errors"
	"strings"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/logfile"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill/spilltest"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/vector"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestWhichFilesAreLive(t *testing.T) {
	counted := func(l line, stats string) line {
		l.Add.Stats = stats
		return l
	}
	type commits = [][]line
	for name, c := range map[string]struct {
		commits commits
		want    string
	}{
		"a removed file is not, until it is restored": {commits{created(add("a"), add("b")), {remove("a"), remove("b")}, {add("a")}}, "a"},
		"a new vector takes the place of the old":     {commits{created(add("a").deleting(1)), {add("a").deleting(2), remove("a").deleting(1)}}, "a -2"},
		"a path is decoded once":                      {commits{created(add("k=a%2520b+c/d%20e"))}, "k=a%20b+c/d e"},
		"an absolute path is spelled as the root is":  {commits{created(add("s3a://b/t/a"), add("/t/x/../b"), add("gs://o/c"), add("d")), {remove("s3://b/t/d")}}, "gs://o/c, a, b"},
		"a file without rows is not": {commits{created(
			counted(add("a"), `{"numRecords":0}`), counted(add("b").deleting(3), `{"x":1, "numRecords": 3}`),
			counted(add("c"), `{"minValues":{"numRecords":0}}`), counted(add("d").deleting(3), `{"numRecords":30,`),
		)}, "c, d -3"},
		"two vectors at once are refused":       {commits{created(add("a").deleting(1)), {add("a").deleting(2)}}, "refused: two deletion vectors"},
		"adding and removing at once is too":    {commits{created(add("a"), remove("a"))}, "refused: in one commit"},
		"a remote log names no local file":      {commits{created(add("file:///etc/a"))}, "refused: local disk"},
		"an unknown store is refused":           {commits{created(add("dbfs:/a"))}, "refused: dbfs"},
		"a bad escape is refused":               {commits{created(add("100%"))}, "refused: no valid URI"},
		"an empty commit is refused":            {commits{created(add("a")), {}}, "refused: 1.json is damaged or past a limit: it is empty"},
		"a log needs its metaData":              {commits{{anyProtocol}}, "refused: no metaData"},
		"a log needs a commit":                  {nil, "refused: holds no commit"},
		"an unknown reader feature is refused":  {commits{created(), {features("teleport")}}, `refused: "teleport"`},
		"a dropped feature no longer counts":    {commits{created(features("teleport")), {anyProtocol, add("a")}}, "a"},
		"a writer's feature never does":         {commits{created(line{Protocol: &protocolLine{3, nil, []string{"teleport"}}}, add("a"))}, "a"},
		"a newer reader version is refused":     {commits{created(line{Protocol: &protocolLine{Version: 4}})}, "refused: reader version 4"},
		"a catalog's table is refused":          {commits{created(features("catalogManaged"))}, "refused: catalog-managed"},
		"so is one with a commit coordinator":   {commits{created(columns(map[string]string{coordinatorKeys[0]: "dynamodb"}))}, "refused: catalog-managed"},
		"a type that Iceberg lacks is refused":  {commits{created(partitionedBy("interval"))}, `refused: "interval"`},
		"a partition that is left out is null":  {commits{created(partitionedBy("long"), add("k=1/a"))}, "k=1/a k"},
		"a value for another column is refused": {commits{created(partitionedBy("long"), add("a").in("j", new("1")))}, `refused: a value for "j"`},
	} {
		t.Run(name, func(t *testing.T) { newLake(t, c.commits...).has(latest, c.want) })
	}
}

func TestPartitionValues(t *testing.T) {
	for _, c := range [][3]string{
		{"string", "", "a k"},
		{"string", "__HIVE_DEFAULT_PARTITION__", "a k=__HIVE_DEFAULT_PARTITION__"},
		{"double", "2.0000000000000001E-3", "a k=0.002"},
		{"float", "NaN", "refused: not surely one float"},
		{"decimal(3,1)", "1.25", "refused: not surely one decimal"},
		{"binary", "\x01é", "a k=\x01é"},
		{"binary", `\u0001`, "refused: not surely one binary"},
		{"binary", "\ufffd", "refused: not surely one binary"},
		{"timestamp", "2024-01-02T03:04:05.000006Z", "a k=2024-01-02T03:04:05.000006Z"},
		{"timestamp", "2024-01-02 03:04:05", "refused: source_time_zone"},
		{"timestamp_ntz", "2024-01-02", "a k=2024-01-02 00:00:00"},
		{"timestamp_ntz", "2024-01-02 03:04:05+01:00", "refused: not surely one timestamp"},
	} {
		newLake(t, created(partitionedBy(c[0]), add("a").in("K", &c[1]))).has(latest, c[2])
	}
	zoned := source.LogQuery{Zone: time.FixedZone("", 3600)}
	newLake(t, created(partitionedBy("timestamp"), add("a").in("k", new("2024-01-02 03:04:05")))).has(zoned, "a k=2024-01-02T02:04:05Z")
}

func TestAVectorIsFoundWhereverItLies(t *testing.T) {
	for _, c := range []struct {
		logged vectorLine
		want   vector.Ref
	}{
		// The first is an example of the protocol, and the last that of Z85, less a byte of padding.
		{vectorLine{"u", "ab^-aqEH.-t@S}K{vb[*k^", new(int32(4)), 40, 6}, vector.Ref{Rows: 6, Path: root + "ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin", Offset: 4, Size: 40}},
		{vectorLine{"p", "s3a://o/a%20b.bin", nil, 40, 6}, vector.Ref{Rows: 6, Path: "s3://o/a b.bin", Size: 40}},
		{vectorLine{"i", "HelloWorld", nil, 7, 6}, vector.Ref{Rows: 6, Inline: "\x86\x4f\xd2\x6f\xb5\x59\xf7", Size: 7}},
	} {
		a := add("a")
		a.Add.Vector = &c.logged
		check.Equal(t, c.logged.Type, spilltest.All(t, newLake(t, created(a)).read(latest).Files), []source.File{{
			Path: root + "a", Version: source.Version{Size: 9, ModTime: 5e6, Revision: store.AnyRevision}, Vector: &c.want,
		}})
		a.Add.Vector.Place = "~%"
		newLake(t, created(a)).has(latest, "refused: the deletion vector of a cannot be used")
	}
}

func TestTheVersionIsChosenByPinOrTime(t *testing.T) {
	l := newLake(t, created(add("a")), []line{add("b")}, []line{remove("a")}, []line{add("c")})
	check.Equal(t, "edition", l.read(asOf(timeOf(1))).Edition(), source.Edition{Version: "id@1", Label: "Delta version 1", Time: timeOf(1).UnixNano()})
	check.Equal(t, "too early", l.read(asOf(time.Unix(99, 0))).Edition(), source.Edition{IsLate: true})
	l.has(source.LogQuery{Pinned: "id@1", AsOf: source.Cutoff{Time: timeOf(0)}}, "a, b")
	l.has(source.LogQuery{Pinned: "other@1"}, "refused: created anew")
	l.has(source.LogQuery{Pinned: "id@4"}, "refused: no longer has version 4")

	// A version is never older than the one before it, whatever its file says.
	l.Store.Put(inLog(2, "json"), asJSON(remove("a")), time.Unix(1, 0))
	l.has(asOf(timeOf(0)), "a")
	l.has(asOf(timeOf(1)), "b")

	l.Store.Put(inLog(2, "checkpoint.parquet"), asParquet(t, created(add("b"))...), timeOf(9))
	l.Store.Remove(inLog(1, "json"))
	l.has(asOf(timeOf(0).Add(-time.Second)), "")
	l.Store.Remove(inLog(0, "json"))
	l.Store.Remove(inLog(2, "json"))
	l.has(latest, "b, c")
	l.has(asOf(timeOf(1)), "refused: reaches back only to version 2")
	l.has(source.LogQuery{Pinned: "id@1"}, "refused: no longer has version 1")
}

func TestACommitsOwnTimeCountsOnceItHasOne(t *testing.T) {
	stamp := func(second int64) line { return line{CommitInfo: map[string]any{"inCommitTimestamp": second * 1000}} }
	on := columns(map[string]string{"delta.enableInCommitTimestamps": "true", "delta.inCommitTimestampEnablementVersion": "1"}, field("n", `"long"`, ""))
	supported := line{Protocol: &protocolLine{1, nil, []string{"inCommitTimestamp"}}}
	l := newLake(t, created(add("a")), []line{stamp(110), supported, on, add("b")}, []line{stamp(120), add("c")})
	for second, want := range map[int64]string{109: "a", 119: "a, b", 120: "a, b, c"} {
		l.has(asOf(time.Unix(second, 0)), want)
	}
	l.commit(3, add("d"))
	l.has(latest, "refused: no inCommitTimestamp")
}

func TestAGapIsRefused(t *testing.T) {
	l := newLake(t, created(add("a")), []line{remove("a")}, []line{add("b")})
	l.Store.Put(root+"_delta_log/_last_checkpoint", []byte(`{"version":5}`), timeOf(0))
	l.has(latest, "refused: version 3 is missing")
	l.Store.Put(root+"_delta_log/_last_checkpoint", []byte(`{"vers`), timeOf(0))
	l.has(latest, "b")
	l.Store.Remove(inLog(1, "json"))
	l.has(latest, "refused: version 1 is missing")

	// The missing version may be older than the cut-off, although a checkpoint covers it.
	l.Store.Put(inLog(2, "checkpoint.parquet"), asParquet(t, created(add("b"))...), timeOf(2))
	l.has(latest, "b")
	l.has(asOf(timeOf(1)), "refused: version 1 is missing")
}

func TestABadCheckpointIsPassedOverOrRefused(t *testing.T) {
	whole := asParquet(t, created(add("wrong"))...)
	for name, c := range map[string]struct {
		content []byte
		cause   string
	}{
		"checkpoint.parquet":                       {whole[:len(whole)-1], "does not end as a Parquet file"},
		"checkpoint.0000000001.0000000002.parquet": {whole, "version 0 is missing"},
		"checkpoint.bare.parquet":                  {asParquet(t, add("wrong")), "lacks the table's protocol"},
		"checkpoint.other.json":                    {asJSON(created(line{Checkpoint: &versionLine{7}})...), "does not fit its name"},
		"checkpoint.lost.json":                     {asJSON(created(line{Checkpoint: &versionLine{1}}, line{Sidecar: &sidecarLine{"x.parquet"}})...), "_sidecars/x.parquet is missing"},
	} {
		l := newLake(t, created(add("a")), []line{add("b")})
		l.Store.Put(inLog(1, name), c.content, timeOf(1))
		l.has(latest, "a, b")
		l.Store.Remove(inLog(0, "json"))
		l.has(latest, "refused: "+c.cause)
	}
}

func TestAFailingStoreRefusesTheTableAndShowsNoSecret(t *testing.T) {
	for _, failing := range []memstore.Op{memstore.OpOpen, memstore.OpList, memstore.OpRead} {
		l := newLake(t, created(add("a")))
		l.Store.Fail(func(op memstore.Op, _ string) error {
			return map[memstore.Op]error{failing: errors.New("503 for key hunter2hunter2")}[op]
		})
		table, err := Log{Stores: l.Store, Redactor: finding.NewRedactor("hunter2hunter2")}.Read(t.Context(), spilltest.Space(), source.LogQuery{Root: root})
		check.NoError(t, err)
		check.Contains(t, table.Refusal.Cause, "cannot be read", "503")
		check.NoSecret(t, map[string]string{"refusal": table.Refusal.Cause}, "hunter2hunter2")
	}
}

func TestALargeCommitIsReadInPiecesButNoEntryIsUnbounded(t *testing.T) {
	long := func(size int) line { return line{CommitInfo: map[string]any{"note": strings.Repeat("x", size)}} }
	newLake(t, created(long(5<<20), add("a"), long(5<<20), add("b"))).has(latest, "a, b")
	newLake(t, created(long(logfile.MaxValueSize+1<<20))).has(latest, "refused: entry 3 has more than")
}
