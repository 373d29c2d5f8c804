package addfiles

import (
	"fmt"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestFoldersMeanTheSameToEveryMode(t *testing.T) {
	tell(t, map[string]string{
		"append holds a null's other spelling": "nulls NULL; put p=NULL/a p=1/b; apply; rm p=NULL/a; put p=__HIVE_DEFAULT_PARTITION__/c p=2/d; " +
			"errors p=NULL/a file_missing, p=__HIVE_DEFAULT_PARTITION__/c possible_replacement",
		"and a null that was registered as text":   "put p=NULL/a; apply; nulls NULL; rm p=NULL/a; put p=NULL/c; errors p=NULL/a file_missing, p=NULL/c possible_replacement",
		"and a key in another case":                "put p=1/a; apply; rm p=1/a; put P=1/c; errors P=1/c possible_replacement, p=1/a file_missing",
		"also once the files were compacted":       "put p=1/a p=2/b; apply; compact p=1/C p=1/a; rm p=1/a; put P=1/c:2; errors P=1/c possible_replacement",
		"mirror waits for a null's other spelling": "mirror; nulls - NULL; put p=-/a p=1/b p=2/c; apply; rm p=-/a p=1/b; junk p=NULL/d; apply; has p=-/a p=2/c",
		"and for a NULL that may be null":          "mirror; nulls -; put p=-/a p=x/b; apply; rm p=-/a; junk p=NULL/d; apply; has p=-/a p=x/b",
		"and for a key in another case":            "mirror; put p=1/a p=2/b p=3/c; apply; rm p=1/a p=2/b; junk P=1/d; apply; has p=1/a p=3/c",
		"spellings merge across applies":           "put p=7/a; apply; put p=007/b; apply; says p=007 and p=7 both become the value 7; put p=8/c; apply; quiet",
	})
}

func TestAFolderAboveTheLastPlaceholderIsPointedOut(t *testing.T) {
	inWorld(t, func(w *world) {
		warnings := func(table string) string { return fmt.Sprint(w.plan().Review.Tables[table].Warnings) }
		w.args.PathPattern = new(lakeURL + "env=prod/*/{t}/**")
		w.put("env=prod/dt=1/a/k=x/f")
		check.Contains(t, warnings("db.a"), "folder_key_above the folder dt=1", "the folder env=prod")
		w.register()
		w.put("env=prod/dt=1/a/k=y/f")
		w.want("the warnings while each key has one value", warnings("db.a"), "[]")
		w.put("env=prod/dt=2/a/k=y/f")
		const pattern = lakeURL + "env=*/dt=*/a/**"
		check.Contains(t, warnings("db.a"), `path_pattern = "`+pattern+`", table = "db.a"`)

		w.args.PathPattern, w.args.Table = new(pattern), "db.whole"
		w.register()
		spec := must(w.catalog.Engine().Table(t.Context(), "db.whole")).Spec()
		w.want("the partition fields of that pattern", spec.NumFields(), 3)

		w.args.PathPattern, w.args.Table = new(lakeURL+"env={e}/dt={d}/a/**"), "db.{e}_{d}"
		w.want("the warnings where the values name the table", warnings("db.prod_1"), "[]")
	})
}

func TestAnApplyReadsAFolderThatMayBeBase64AsItsPlanDid(t *testing.T) {
	inWorld(t, func(w *world) {
		w.put("a/customerIds=/1")
		w.lake.Put(lakeURL+"a/customerIds=7/broken", []byte("PAR1"), time.Now())
		shown := w.plan().Review
		check.Contains(t, shown.Tables["db.a"].Report, "customerIds")
		w.want("the failures and files", w.apply(shown)+w.live("a"), "a/customerIds=/1")
	})
}
