package main

import (
	"context"
	"fmt"
	"os"
)

// audit compares a million registered files with their footers.
func (b *bench) audit(ctx context.Context) error {
	if err := b.measureThousandTables(ctx); err != nil {
		return err
	}
	first := b.thousandTables
	at, err := b.providerSite(ctx, nil, first.lake.Root, tablePerFolder)
	if err != nil {
		return err
	}
	defer os.RemoveAll(at.Dir)
	err = at.Configure(first.site.catalog.Provider() + fmt.Sprintf(`data "iceberg_registration_audit" "lake" {
  path_pattern = "%s/{table}/**"
  table        = %q

  lifecycle {
    postcondition {
      condition     = self.passed && sum([for t in self.tables : t.source_files]) == %d
      error_message = "The audit has findings, or has not seen every file."
    }
  }
}
`, first.lake.Root, tablePerFolder, first.files))
	audits := &series{name: "an audit by footers", files: first.files}
	for i := 0; i < b.repeats && err == nil; i++ {
		var run sample
		run, err = at.apply(ctx)
		audits.samples = append(audits.samples, run)
	}
	if err != nil {
		return err
	}
	printTable(first, audits)
	atMost("the time over that of the first apply", audits.seconds()/first.seconds(), 1)
	return nil
}
