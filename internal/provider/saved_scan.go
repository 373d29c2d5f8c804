package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
)

const (
	savedScanKey = "pin"
	// The warnings of version 1 have no codes. Up to version 2, a review does not say how its tables stand.
	// Up to version 3, none is idle, and a review has no briefs. Up to version 4, every set of files is exact.
	savedScanVersion = 5
)

// savedScan is a scan, kept in private state. Terraform plans a second time when it
// applies, in a new process that gets nothing of the first plan except what the
// refresh wrote. So the refresh scans, and both plans show that scan.
type savedScan struct {
	Version int `json:"version"`
	// Config is the hash of the arguments that were scanned.
	Config string `json:"config"`
	// Cutoff is when the scan began. It bounds a new scan, should the arguments have changed.
	Cutoff time.Time `json:"cutoff,omitzero"`
	// Failure is raised by the plan only if the arguments are unchanged, so that it blocks neither their fix nor a destroy.
	Failure string         `json:"failure,omitempty"`
	Review  *review.Review `json:"review,omitempty"`
	// IsIdle is set if the state has all that the scan found. Then there is no Cutoff, and Review is at most its Leftover.
	IsIdle bool `json:"idle,omitempty"`
}

// idleScan is what an apply leaves, and what each refresh leaves that finds nothing new.
func idleScan(config string, reviewed *review.Review) *savedScan {
	return &savedScan{Config: config, Review: reviewed.Leftover(), IsIdle: true}
}

// privateState is the framework's, whose type is internal to it.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// loadSavedScan returns nil if there is none.
func loadSavedScan(ctx context.Context, from privateState, diags *diag.Diagnostics) *savedScan {
	encoded, more := from.GetKey(ctx, savedScanKey)
	diags.Append(more...)
	if len(encoded) == 0 {
		return nil
	}
	s, err := decodeSavedScan(encoded)
	if err != nil {
		diags.AddError("Unreadable plan", sentence(err))
	}
	return s
}

func decodeSavedScan(encoded []byte) (*savedScan, error) {
	var s savedScan
	// A field of another version may not fit, but the version is decoded all the same.
	err := json.Unmarshal(encoded, &s)
	switch {
	case s.Version > savedScanVersion:
		return nil, fmt.Errorf("a newer release of the provider made this plan or refresh (its private format is version %d, and this release knows %d); "+
			"upgrade the provider, or plan again with a refresh", s.Version, savedScanVersion)
	case err != nil || s.Version < 1:
		return nil, errDamagedScan
	case s.Version < 3 && s.Review != nil:
		for _, t := range s.Review.Tables {
			t.Now = plan.Sync{TableRows: uncounted, OutOfSync: notRefreshed}
			t.After = t.Now
		}
	}
	return &s, nil
}

var errDamagedScan = errors.New("the resource's private state is damaged; plan again with a refresh, which replaces it")

// storeIfNew leaves a scan in place that differs from this one only in its time.
func (s *savedScan) storeIfNew(ctx context.Context, into privateState, diags *diag.Diagnostics) {
	var earlier struct {
		Cutoff time.Time `json:"cutoff"`
	}
	stored, _ := into.GetKey(ctx, savedScanKey)
	if !s.IsIdle && json.Unmarshal(stored, &earlier) == nil && !earlier.Cutoff.IsZero() {
		same := *s
		same.Version, same.Cutoff = savedScanVersion, earlier.Cutoff
		if encoded, _ := json.Marshal(same); bytes.Equal(encoded, stored) {
			return
		}
	}
	s.store(ctx, into, diags)
}

// store clears the saved scan if s is nil.
func (s *savedScan) store(ctx context.Context, into privateState, diags *diag.Diagnostics) {
	var encoded []byte
	if s != nil {
		s.Version = savedScanVersion
		encoded, _ = json.Marshal(s) // A review is plain data.
	}
	diags.Append(into.SetKey(ctx, savedScanKey, encoded)...)
}
