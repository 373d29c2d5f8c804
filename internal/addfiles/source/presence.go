package source

import (
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Absence is a stored path that storage does not show.
type Absence struct {
	// Path is as the table has stored it.
	Path string
	// Problem is finding.FileNotFound if storage confirms that the file is gone, and finding.AccessDenied if the provider
	// may not or cannot ever look there. Any other code is a failure that may pass.
	Problem *finding.Finding
}

// Key implements spill.Record.
func (a *Absence) Key() string { return a.Path }

// Transcode implements spill.Record.
func (a *Absence) Transcode(c *spill.Coder) {
	spill.Text(c, &a.Path)
	finding.Transcode(c, &a.Problem)
}
