package store

import (
	"errors"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// Problem is the error row of a file that a store failed to examine or read.
func Problem(err error, redactor finding.Redactor) *finding.Finding {
	code := finding.ReadFailed
	if errors.Is(err, ErrNotFound) {
		code = finding.FileNotFound
	} else if errors.Is(err, ErrDenied) {
		code = finding.AccessDenied
	}
	return finding.New(code, "it cannot be read: %s", redactor.Text(err))
}
