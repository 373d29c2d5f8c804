package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/report"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/retry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/review"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

// session is a configured provider, and what one call leaves for a later one in the same process.
type session struct {
	engine   *addfiles.Engine
	settings config.Settings
	lifetime context.Context
	// display is nil without a progress_file.
	display *report.Display
	kept    keptScans
	// creations carry a create's plan to its apply, which the framework gives no private state.
	creations handoff[creation]
	// refreshed carries what a refresh found and did not save to the plan that follows it.
	refreshed handoff[addfiles.Preview]
	// templates are the arguments table of the resources, and outputs the files that they write.
	templates, outputs claims
}

type creation struct {
	review *review.Review
	// scan is nil if the review was kept from an earlier process.
	scan *addfiles.Scan
	asOf source.Cutoff
	// who is the identity under which the scan was made.
	who identity
}

// handoff keeps values by the hash of their configuration. Two resources may have the same one.
type handoff[T any] struct {
	mu    sync.Mutex
	byKey map[string][]T
}

func (h *handoff[T]) put(key string, value T) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byKey == nil {
		h.byKey = map[string][]T{}
	}
	h.byKey[key] = append(h.byKey[key], value)
}

// take removes the latest value that is preferred, or else the latest.
func (h *handoff[T]) take(key string, preferred func(T) bool) (value T, found bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	values := h.byKey[key]
	if len(values) == 0 {
		return value, false
	}
	at := len(values) - 1
	for i, v := range values {
		if preferred != nil && preferred(v) {
			at = i
		}
	}
	value = values[at]
	h.byKey[key] = slices.Delete(values, at, at+1)
	return value, true
}

// jobOf has the engine show its progress, with the retries that a context of bounded has counted.
// The arguments have been validated, so an error is not expected.
func (s *session) jobOf(ctx context.Context, args *config.Arguments) (addfiles.Job, error) {
	spec, err := args.Spec()
	name := finding.Plain(strings.TrimSpace(args.Title()))
	return addfiles.Job{Spec: spec, Progress: func(p report.Progress) {
		p.Retries = retry.Count(ctx)
		s.display.Show(name, p)
		if p.IsDue {
			tflog.Info(ctx, fmt.Sprintf("progress: %s %s", name, p))
		}
	}}, err
}

// plan is a dry run. The caller closes the result.
func (s *session) plan(ctx context.Context, args *config.Arguments, who source.Identity, remembered ...string) (*addfiles.Scan, error) {
	job, err := s.jobOf(ctx, args)
	if err != nil {
		return nil, err
	}
	job.Identity = who
	return s.engine.Plan(ctx, job, remembered...)
}

// bounded limits ctx by the session's lifetime, and by one entry of a timeouts block, which is unlimited by default.
func (s *session) bounded(ctx context.Context, limit time.Duration, entry string) (context.Context, context.CancelFunc) {
	var cancel context.CancelFunc
	ctx = retry.Counting(ctx)
	if limit > 0 {
		ctx, cancel = context.WithTimeoutCause(ctx, limit, fmt.Errorf("it timed out after %s, the limit set by timeouts.%s", limit, entry))
	} else {
		ctx, cancel = context.WithCancel(ctx)
	}
	detach := context.AfterFunc(s.lifetime, cancel)
	return ctx, func() {
		detach()
		cancel()
	}
}
