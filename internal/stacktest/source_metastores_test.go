package stacktest

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/hivetable"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

// inHive enters tables into a new database of the shared metastore.
func inHive(t *testing.T, database string, tables ...hivetable.Table) {
	d, err := hivetable.Create(t.Context(), laketest.Hive(t).URI, database, laketest.Hive(t).Warehouse+"/"+database+".db")
	check.NoError(t, err)
	defer d.Close()
	for _, table := range tables {
		check.NoError(t, d.Add(t.Context(), table))
	}
}

// inGlue does so in the emulator.
func inGlue(t *testing.T, database string, tables ...hivetable.Table) {
	client := glue.New(glue.Options{
		Region: laketest.Region, BaseEndpoint: aws.String(laketest.Moto(t)), Credentials: credentials.NewStaticCredentialsProvider(laketest.AccessKey, laketest.SecretKey, ""),
	})
	columns := func(texts []string) (all []types.Column) {
		for _, text := range texts {
			name, hiveType, _ := strings.Cut(text, " ")
			all = append(all, types.Column{Name: &name, Type: &hiveType})
		}
		return all
	}
	_, err := client.CreateDatabase(t.Context(), &glue.CreateDatabaseInput{DatabaseInput: &types.DatabaseInput{Name: &database}})
	check.NoError(t, err)
	for _, table := range tables {
		at := func(location string) *types.StorageDescriptor {
			return &types.StorageDescriptor{Columns: columns(table.Columns), Location: &location, InputFormat: &table.Input, SerdeInfo: &types.SerDeInfo{SerializationLibrary: &table.SerDe}}
		}
		_, err := client.CreateTable(t.Context(), &glue.CreateTableInput{DatabaseName: &database, TableInput: &types.TableInput{
			Name: &table.Name, TableType: aws.String(table.Type()), Parameters: table.Parameters, PartitionKeys: columns(table.Keys), StorageDescriptor: at(table.Location),
		}})
		check.NoError(t, err)
		for values, location := range table.Partitions {
			_, err := client.CreatePartition(t.Context(), &glue.CreatePartitionInput{
				DatabaseName: &database, TableName: &table.Name, PartitionInput: &types.PartitionInput{Values: strings.Split(values, "/"), StorageDescriptor: at(location)},
			})
			check.NoError(t, err)
		}
	}
}

// salesOf puts files into a site's lake, and returns the tables that a metastore has for them.
func salesOf(s *laketest.Site) []hivetable.Table {
	s.Put(files{
		"orders/day=2024-01-15/a.parquet": laketest.Parquet("ID long, Item string", row{1, "pen"}),
		"archive/16/a.parquet":            laketest.Parquet("id long, item string, dropped int", row{2, "ink", 0}),
		"orders/backup/a.parquet":         order(3),
		"logs/a.csv":                      laketest.Raw("1,pen"),
	})
	at := func(path string) string {
		if strings.HasPrefix(s.Lake.URL, "/") {
			return "file:" + s.Lake.Location(path)
		}
		return s.Lake.Location(path)
	}
	columns := []string{"id bigint", "item string"}
	return []hivetable.Table{
		{
			Name: "orders", Location: at("orders"), Format: hivetable.Parquet, Columns: columns, Keys: []string{"day date"},
			Partitions: map[string]string{"2024-01-15": at("orders/day=2024-01-15"), "2024-01-16": at("archive/16")},
		},
		{Name: "returns", Location: at("returns"), Format: hivetable.Parquet, Columns: columns},
		{Name: "logs", Location: at("logs"), Format: hivetable.Text, Columns: columns},
		{Name: "big_orders", IsView: true, Columns: columns},
	}
}

func fromMetastore(metastore, table string) string {
	return fmt.Sprintf("resource \"iceberg_file_registration\" \"lake\" {\nmetastore = { %s }\ntable = %q\nerrors_file = \"errors.jsonl\"\nas_of = plantimestamp()\n}\n", metastore, table)
}

func holdsSales(t *testing.T, s *laketest.Site, w *laketest.Workdir, suffix string) {
	t.Helper()
	laketest.SameRows(t, "the orders", s.Read("orders"+suffix).Rows, laketest.Parquet("id long, item string, day date", row{1, "pen", "2024-01-15"}, row{2, "ink", "2024-01-16"}))
	s.Holds("returns" + suffix)
	check.Contains(t, w.State(laketest.Address).RefusedTables[s.Table("logs"+suffix)], ".logs holds text files")
}

var thriftCall = regexp.MustCompile(`(?s)^\x{FFFD}\x01\x00\x01\x00\x00\x00.([a-z_]+)`)

func TestAHiveDatabaseGoesToAnyCatalogAndIsOnlyRead(t *testing.T) {
	laketest.Acceptance(t)
	for name, open := range catalogs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, database := open(t, laketest.DiskLake(t)), laketest.Unique("sales")
			inHive(t, database, salesOf(s.Site)...)
			var calls sync.Map
			source := startRelay(t, nil, func(sent []byte) {
				if m := thriftCall.FindSubmatch(sent); m != nil {
					calls.Store(string(m[1]), true)
				}
			})
			before := s.Lake.Inventory(t)
			w := laketest.NewWorkdir(t, s.Blocks(fromMetastore(fmt.Sprintf(`type = "hive", uri = %q, table_pattern = "%s.{t}"`, source.uri, database), "$NS.{t}")))

			check.Contains(t, w.Apply().OK().Warnings(), "1 view ("+database+".big_orders)")
			w.Converged()

			holdsSales(t, s.Site, w, "")
			check.Equal(t, "the error rows", s.Codes(w.Errors()), properties{"orders/backup/a.parquet": "not_a_partition"})
			check.Equal(t, "the lake", s.Lake.Inventory(t), before)
			var made []string
			for call := range calls.Range {
				made = append(made, call.(string))
			}
			slices.Sort(made)
			check.Equal(t, "the calls", made, []string{"get_all_tables", "get_partition_names", "get_partitions", "get_table_objects_by_name_req"})
		})
	}
}

func TestAMetastoreCanBeItsOwnCatalogUnderOtherNames(t *testing.T) {
	laketest.Acceptance(t)
	for name, enter := range map[string]func(*testing.T, string, ...hivetable.Table){"Hive": inHive, "Glue": inGlue} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			metastore, lake := `type = "glue"`, laketest.S3Lake(t)
			if name == "Hive" {
				metastore, lake = fmt.Sprintf(`type = "hive", uri = %q`, laketest.Hive(t).URI), laketest.DiskLake(t)
			}
			metastore += `, table_pattern = "$NS.{t}"`
			s := catalogs[name](t, lake)
			enter(t, s.Namespace, salesOf(s.Site)...)
			w := laketest.NewWorkdir(t, s.Blocks(fromMetastore(metastore, "$NS.{t}")))
			w.Apply().OK()
			check.Contains(t, w.State(laketest.Address).RefusedTables[s.Table("orders")], "its own destination")

			w.Configure(s.Blocks(fromMetastore(metastore, "$NS.{t}_iceberg")))
			w.Apply().OK()
			check.Contains(t, w.Converged().Warnings(), "2 Iceberg tables")
			holdsSales(t, s.Site, w, "_iceberg")
		})
	}
}

// inPagesOfOne has the emulator, which gives everything at once, page and split its answers as Glue may.
func inPagesOfOne(t *testing.T) proxy.Fault {
	return func(x *proxy.Exchange) {
		var (
			asked struct {
				NextToken string
				Segment   struct{ SegmentNumber, TotalSegments int }
			}
			lists map[string][]json.RawMessage
		)
		answer := x.Forward()
		if json.Unmarshal(x.Body, &asked) != nil || json.Unmarshal(answer.Body, &lists) != nil || len(lists) != 1 {
			t.Errorf("the emulator answers %s with %s", x.Body, answer.Body)
		}
		page, segments := map[string]any{}, max(asked.Segment.TotalSegments, 1)
		done, _ := strconv.Atoi(asked.NextToken)
		for name, list := range lists {
			at := asked.Segment.SegmentNumber + done*segments
			page[name] = list[min(at, len(list)):min(at+1, len(list))]
			if at+segments < len(list) {
				page["NextToken"] = strconv.Itoa(done + 1)
			}
		}
		proxy.JSON(http.StatusOK, page)(x)
	}
}

func TestGlueIsReadInPagesWithTheLakesPropertiesWhileItThrottles(t *testing.T) {
	s, database := siteWith(t, laketest.RESTAndS3, nil), laketest.Unique("sales")
	tables := salesOf(s)
	projected, symlinks := tables[0], tables[1]
	projected.Name, projected.Parameters = "projected", properties{"projection.enabled": "true"}
	symlinks.Name, symlinks.Format = "symlinks", hivetable.Symlink
	inGlue(t, database, append(tables, projected, symlinks)...)
	front := laketest.StartProxy(t, laketest.Moto(t))
	throttled := proxy.JSON(http.StatusBadRequest, properties{"__type": "ThrottlingException", "message": "Rate exceeded"})
	front.Inject(proxy.HasHeader("X-Amz-Target", "AWSGlue.GetPartitions"), 6, throttled)
	front.Always(inPagesOfOne(t))
	ofLake := maps.Clone(laketest.Glue(t).Properties)
	ofLake["glue.endpoint"], ofLake["glue.access-key-id"], ofLake["glue.secret-access-key"] = front.URL, "reader", goodSecret
	encoded, err := json.Marshal(ofLake)
	check.NoError(t, err)
	s.Settings = []string{"lake_properties = " + string(encoded)}
	w := laketest.NewWorkdir(t, s.Blocks(fromMetastore(fmt.Sprintf(`type = "glue", catalog_id = "123456789012", table_pattern = "%s*.{t}"`, database), "$NS.{t}"))).Logged()

	applied := w.Apply().OK()
	w.Converged()

	holdsSales(t, s, w, "")
	refused := w.State(laketest.Address).RefusedTables
	check.Contains(t, refused[s.Table("projected")], fmt.Sprintf("path_pattern = %q", s.Lake.Location("orders/**")))
	check.Contains(t, refused[s.Table("symlinks")], "is a symlink table")
	w.KeepsSecrets(applied, goodSecret)
	if strings.Contains(applied.Warnings(), "no effect") {
		t.Errorf("a property of the source counts as unused: %s", applied.Warnings())
	}
	for _, call := range front.Calls(proxy.AnyCall) {
		check.Contains(t, fmt.Sprint(call.Header, string(call.Body)), "AWSGlue.Get", "Credential=reader/", `"CatalogId":"123456789012"`)
	}
}

func TestAHiveTableWithMorePartitionsThanABatchHasThemAll(t *testing.T) {
	s, database := siteWith(t, laketest.SQLiteAndDisk, nil), laketest.Unique("sales")
	table := hivetable.Table{
		Name: "many", Location: "file:" + s.Lake.Location("many"), Format: hivetable.Parquet, Columns: []string{"id bigint"}, Keys: []string{"p string"}, Partitions: properties{},
	}
	const partitions = 310
	for i := range partitions {
		s.PutRows(fmt.Sprint("many/", i, "/a.parquet"))
		// The metastore escapes these in the names by which partitions are asked for.
		table.Partitions[fmt.Sprint("A b:%=é", i)] = fmt.Sprint(table.Location, "/", i)
	}
	inHive(t, database, table)
	w := laketest.NewWorkdir(t, s.Blocks(fromMetastore(fmt.Sprintf(`type = "hive", uri = %q, table_pattern = "%s.many"`, laketest.Hive(t).URI, database), "$NS.many")))
	w.Apply().OK()
	check.Equal(t, "the rows", s.Describe("many").RecordCount, partitions)
}

func TestAMetastoreThatCannotBeReadFailsThePlan(t *testing.T) {
	s := siteWith(t, laketest.SQLiteAndDisk, nil)
	w := s.Workdir()
	for says, uri := range map[string]string{`has no database "absent"`: laketest.Hive(t).URI, "Check metastore.uri": fmt.Sprint("thrift://127.0.0.1:", laketest.FreePort(t))} {
		w.Configure(s.Blocks(fromMetastore(fmt.Sprintf(`type = "hive", uri = %q, table_pattern = "absent.{t}"`, uri), "$NS.{t}")))
		check.Contains(t, w.Plan().Failed().Errors(), says)
	}
}

func TestGuideToAMetastore(t *testing.T) {
	w, s := guide(t, "metastore", nil)
	s.Namespace = "sales"
	inHive(t, "sales", salesOf(s)...)
	w.With("TF_VAR_metastore_uri=" + laketest.Hive(t).URI)
	applied := w.Run("apply", "-no-color", "-auto-approve").OK()
	wantQuoted(t, "metastore", w, applied.Stdout)
	holdsSales(t, s, w, "")
}
