package addfiles

import (
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/parquetfile"
)

type row = parquetfile.Row

func (l *logged) columns() string {
	return strings.Join(must(column.FromIceberg(l.table().Schema())).Short(true), ", ")
}

func TestAnEmptyTableIsCreatedAsItsSourceDeclaresIt(t *testing.T) {
	inLoggedWorld(t, func(l *logged) {
		l.args.Engines = []string{"spark"}
		l.declare([]string{"day"}, "id long!", "day date!", "note string")
		check.Contains(t, l.plan().Review.Tables["db.a"].Report, "partitioned by day", "create required id long", "Delta version 0")
		l.follow()
		l.commit(l.write(object{"day": "2024-01-15"}, "ID long, extra int", row{1, 7}))
		l.follow()
		l.want("the columns", l.columns(), "1:id long!, 2:day date!, 3:note string")
		// A file outranks what its source says of nulls.
		l.commit(l.write(object{"day": nil}, "id long", row{2}))
		l.follow()
		l.want("the columns", l.columns(), "1:id long!, 2:day date, 3:note string")
		l.want("the rows", l.scan(), "[1/(null)/(null) 2/(null)/(null)]")
		l.want("the partitions", l.partitions(), "[19737 <nil>]")
	})
}

func TestMappedColumnsAreRenamedDroppedAndAddedAgain(t *testing.T) {
	inLoggedWorld(t, func(l *logged) {
		l.declare([]string{"p"}, "id long 1 id", "p string 2 p", "a string 3 a", "b string 4 b", "gone string 5 gone")
		// The first file is from before the columns had ids.
		l.commit(l.write(object{"p": "x"}, "id long, a string, b string, gone string", row{1, "a1", "b1", "g1"}),
			l.write(object{"p": "y"}, "1:id long, 3:a string, 4:b string, 5:gone string", row{2, "a2", "b2", "g2"}))
		l.declare([]string{"p"}, "id long 1 id", "p string 2 p", "a string 3 a", "b string 4 b")
		l.follow()
		l.want("the last id, which no engine may give out again", l.table().Metadata().LastColumnID(), 5)
		l.declare([]string{"q"}, "id long 1 id", "q string 2 p", "b string 3 a", "a string 6 new")
		check.Contains(t, l.plan().Review.Tables["db.a"].Report, "rename a to b", "rename p to q", "drop b", "add optional a string")
		l.follow()
		l.commit(l.write(object{"p": "z"}, "1:id long, 3:a string, 6:new string", row{3, "a3", "n3"}), l.write(object{"p": "z"}, "id long, a string, b string", row{4, "a4", "b4"}))
		l.follow()
		l.want("the columns", l.columns(), "1:id long, 2:q string, 3:b string, 6:a string")
		l.want("the rows", l.scan(), "[1/(null)/a1/(null) 2/(null)/a2/(null) 3/(null)/a3/n3 4/(null)/a4/(null)]")
		l.want("the partitions", l.partitions(), "[x y z z]")
		l.declare([]string{"p"}, "id long 1 id", "p string 2 p", "a string 3 a", "b string 4 b", "gone string 5 gone")
		check.Contains(t, l.audit(), "schema_mismatch")
		l.follow()
		l.want("the restored rows", l.scan(), "[1/(null)/a1/b1/g1 2/(null)/a2/b2/g2 3/(null)/a3/(null)/(null) 4/(null)/a4/b4/(null)]")
	})
}

func TestATypeIsWidenedWhereIcebergCanFollow(t *testing.T) {
	inLoggedWorld(t, func(l *logged) {
		l.declare(nil, "id integer", "n double")
		l.commit(l.write(nil, "id int, n int", row{1, 5}))
		check.Contains(t, l.refusal(), `column "n" is int, but double in the source's schema`, "convert_files = true")
		l.args.ConvertFiles = new(true)
		l.follow()
		l.declare(nil, "id long", "n double")
		l.args.SchemaEvolution = []string{}
		check.Contains(t, l.refusal(), "promote id int to long", "schema_evolution lacks promote_types")
		l.args.SchemaEvolution = nil
		l.follow()
		l.want("the table", l.columns()+" "+l.scan()[0], "1:id long, 2:n double 1/5")
		l.declare(nil, "id double", "n double")
		check.Contains(t, l.refusal(), `column "id" is double in its source and long in the table`)
	})
}

func TestATableIsPartitionedAsItsSourceIs(t *testing.T) {
	inLoggedWorld(t, func(l *logged) {
		l.declare([]string{"p"}, "id long", "p string!", "q integer")
		l.commit(l.write(object{"p": "x"}, "id long, q int", row{1, 7}))
		l.follow()
		l.want("the columns, as PyIceberg can read them", l.columns(), "1:id long, 2:p string, 3:q int")
		// The same file, in another partition.
		l.files["f1"].add["partitionValues"] = object{"p": "y"}
		l.commit(object{"add": l.files["f1"].add})
		check.Contains(t, l.audit(), "partition_mismatch")
		l.follow()
		l.want("the partitions", l.partitions(), "[y]")
		l.commit(l.remove("f1"))
		l.declare([]string{"q"}, "id long", "p string", "q integer")
		l.commit(l.write(object{"q": "8"}, "id long, p string", row{2, "z"}))
		check.Contains(t, l.plan().Review.Tables["db.a"].Report, "change the partition fields to [q]")
		l.follow()
		l.want("the rows and their partitions", append(l.scan(), l.partitions()...), "[2/z/(null) 8]")
		l.declare([]string{"q"}, "id long", "q integer")
		check.Contains(t, l.refusal(), `no longer has the column "p", by which the table is or was partitioned`)
	})
}

func TestTheOptionsAboutColumnsBearOnADeclaredTable(t *testing.T) {
	inLoggedWorld(t, func(l *logged) {
		l.args.IgnoreColumns, l.args.ColumnTypes, l.args.ColumnAliases = []string{"secret"}, map[string]string{"n": "long"}, map[string][]string{"note": {"remark"}}
		l.declare(nil, "id long", "secret string", "n integer", "note string")
		l.commit(l.write(nil, "id long, secret string, n int, remark string", row{1, "s", 5, "r"}))
		l.follow()
		l.want("the table", l.columns()+" "+l.scan()[0], "1:id long, 2:n long, 3:note string 1/5/r")
		l.args.IgnoreColumns = nil
		l.follow()
		l.want("the rows", l.scan(), "[1/s/5/r]")
	})
}

func TestAColumnInThePlaceOfADeclaredOneIsNamed(t *testing.T) {
	inLoggedWorld(t, func(l *logged) {
		l.declare(nil, "id long", "note string")
		l.commit(l.write(nil, "id long, remark string", row{1, "r"}))
		check.Contains(t, l.plan().Review.Tables["db.a"].Warnings[0].Text, `"remark" where the source declares "note"`, "column_aliases")
		l.commit(l.write(nil, "other long", row{2}))
		check.Contains(t, rowsOf(l.plan().Errors), "a/f2 schema_incompatible")
	})
}

func TestAHiddenColumnWithoutAnIDIsInTheNameMapping(t *testing.T) {
	inLoggedWorld(t, func(l *logged) {
		l.declare(nil, "id long 1 x")
		l.commit(l.write(nil, "1:x long, _row_id long", row{1, 7}))
		l.follow()
		check.Contains(t, l.table().Properties()["schema.name-mapping.default"], `"x"`, `"_row_id"`)
	})
}

func TestATableMayNotLieInsideItsSource(t *testing.T) {
	inLoggedWorld(t, func(l *logged) {
		l.args.TableLocation = new(lakeURL + "{t}")
		l.start()
		check.Contains(t, l.refusal(), "lies within the Delta table", "VACUUM")
	})
}
