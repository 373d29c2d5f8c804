package provider

import (
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
)

// openDisplay returns nil if there is no progress_file, or no use of it.
func openDisplay(settings config.Settings, diags *diag.Diagnostics) *report.Display {
	file := settings.ProgressFile
	if file == "" {
		return nil
	}
	if !report.IsStream(file) {
		checkOutput(report.ProgressLog, file, diags, settings.Catalog.SQLiteFile)
	}
	if diags.HasError() {
		return nil
	}
	display, err := report.OpenDisplay(file)
	if err != nil {
		// A job in CI has no terminal, and should run all the same.
		diags.AddAttributeWarning(path.Root("progress_file"), "No progress is shown", sentence(fmt.Errorf("progress_file cannot be opened: %w; name a terminal, or a file that you can write to", err)))
	}
	return display
}

// checkOutput also keeps an output from the files that are written later.
func checkOutput(o report.Output, file string, diags *diag.Diagnostics, taken ...string) {
	if file == "" {
		return
	}
	err := o.Check(file)
	for _, other := range taken {
		if file == other {
			err = errors.New(file + " is the catalog, or another output; choose another path")
		}
	}
	failedOutput(o, err, diags)
}

func failedOutput(o report.Output, err error, diags *diag.Diagnostics) {
	if err != nil {
		diags.AddAttributeError(path.Root(o.Argument), "Cannot write "+o.Argument, sentence(err))
	}
}

// checkOutputs comes before a scan, which may be long.
func (s *session) checkOutputs(job addfiles.Job, diags *diag.Diagnostics) {
	checkOutput(report.ErrorsFile, job.ErrorsFile, diags, s.settings.Catalog.SQLiteFile, s.settings.ProgressFile)
	checkOutput(report.File, job.ReportFile, diags, s.settings.Catalog.SQLiteFile, s.settings.ProgressFile, job.ErrorsFile)
}

// writeOutputs leaves a file as it is if its content is not at hand, as in the plan at apply.
func (s *session) writeOutputs(job addfiles.Job, args *config.Arguments, preview addfiles.Preview, diags *diag.Diagnostics) {
	for _, file := range []string{job.ErrorsFile, job.ReportFile} {
		if file != "" && s.outputs.rank(file, args) > 0 {
			diags.AddWarning(titled("Two registrations write one file", file), "It keeps only what the later of them writes. Give each its own errors_file and report_file.")
		}
	}
	if job.ErrorsFile != "" && preview.Errors != nil {
		failedOutput(report.ErrorsFile, preview.Errors.WriteFile(job.ErrorsFile), diags)
	}
	if job.ReportFile != "" && preview.Details != nil {
		document := report.Document{Summary: preview.Review.Summary(args.Written()), Template: args.Title(), Made: time.Now(), Details: preview.Details}
		failedOutput(report.File, document.WriteFile(job.ReportFile), diags)
	}
}

// warnOfErrorsFile only warns, since the commits have happened.
func warnOfErrorsFile(err error, diags *diag.Diagnostics) {
	if err != nil {
		diags.AddAttributeWarning(path.Root("errors_file"), "errors_file was not rewritten", sentence(err))
	}
}
