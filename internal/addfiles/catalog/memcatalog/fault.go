package memcatalog

import (
	"context"
	"errors"
	"strings"

	"github.com/apache/iceberg-go"
	icebergcatalog "github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
)

// Fault is how one commit fails. The zero Fault lets it succeed.
type Fault struct {
	// Failure is what the caller is told.
	Failure catalog.WriteError
	// TakesEffect is set if the commit is applied all the same.
	TakesEffect bool
}

// The usual faults.
var (
	// Conflict claims that the table has changed.
	Conflict = Fault{Failure: catalog.WriteError{Err: errors.New("the table has changed"), Stale: true}}
	// DeliveredTwice applies the commit, and answers with the conflict of its second delivery.
	DeliveredTwice = Fault{Failure: Conflict.Failure, TakesEffect: true}
	// RequestLost leaves the outcome unknown, and applies nothing.
	RequestLost = Fault{Failure: catalog.WriteError{Err: errors.New("the connection broke"), OutcomeUnknown: true}}
	// AnswerLost leaves the outcome unknown, and applies the commit.
	AnswerLost = Fault{Failure: RequestLost.Failure, TakesEffect: true}
	// Rejection is a definite no.
	Rejection = Fault{Failure: catalog.WriteError{Err: errors.New("the catalog rejected the commit"), Rejected: true}}
)

// FailOpen makes Open fail. Nil ends that.
func (c *Catalog) FailOpen(err error) { c.change(func() { c.settings.openError = err }) }

// FailLoads makes each load of one table fail. Nil ends that.
func (c *Catalog) FailLoads(table string, err error) {
	c.change(func() { c.loadErrors[c.key(table)] = err })
}

// RefuseStaging makes a catalog that chooses locations create tables only in a call of their own.
func (c *Catalog) RefuseStaging() { c.change(func() { c.settings.cannotStage = true }) }

// BeforeCommit has hook called before each commit's requirements are checked. No lock
// is held, so it may change the table as another engine. Nil ends that.
func (c *Catalog) BeforeCommit(hook func(table string)) {
	c.change(func() { c.settings.beforeCommit = hook })
}

// FailCommits has decide say how each commit fails, after the BeforeCommit hook. Nil ends that.
func (c *Catalog) FailCommits(decide func(table string) Fault) {
	c.change(func() { c.settings.failCommit = decide })
}

// FailNextCommits gives the next commits to one table a fault each, and lets all others succeed.
func (c *Catalog) FailNextCommits(table string, faults ...Fault) {
	c.FailCommits(func(name string) Fault {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.key(name) != c.key(table) || len(faults) == 0 {
			return Fault{}
		}
		next := faults[0]
		faults = faults[1:]
		return next
	})
}

// faulty is the backend as the catalogs from Open see it.
type faulty struct{ backend }

func (f faulty) LoadTable(ctx context.Context, id table.Identifier) (*table.Table, error) {
	f.mu.Lock()
	err := f.loadErrors[f.key(id...)]
	f.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return f.backend.LoadTable(ctx, id)
}

func (f faulty) CommitTable(
	ctx context.Context, id table.Identifier, requirements []table.Requirement, updates []table.Update,
) (committed table.Metadata, pointer string, err error) {
	err = f.write(id, func() error {
		committed, pointer, err = f.backend.CommitTable(ctx, id, requirements, updates)
		return err
	})
	if err != nil {
		return nil, "", err
	}
	return committed, pointer, nil
}

// CreateTable counts as a commit, unless it only stages.
func (f faulty) CreateTable(
	ctx context.Context, id table.Identifier, schema *iceberg.Schema, options ...icebergcatalog.CreateTableOpt,
) (created *table.Table, err error) {
	if len(configOf(options).StagedUpdates) > 0 {
		return f.backend.CreateTable(ctx, id, schema, options...)
	}
	err = f.write(id, func() error {
		created, err = f.backend.CreateTable(ctx, id, schema, options...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return created, nil
}

func (f faulty) write(id table.Identifier, apply func() error) error {
	name := strings.Join(id, ".")
	if hook := f.current().beforeCommit; hook != nil {
		hook(name)
	}
	var fault Fault
	if decide := f.current().failCommit; decide != nil {
		fault = decide(name)
	}
	fails := fault.Failure.Err != nil
	if fails && !fault.TakesEffect {
		return &fault.Failure
	}
	if err := apply(); err != nil {
		return err
	}
	f.change(func() { f.commits[f.key(name)]++ })
	if fails {
		return &fault.Failure
	}
	return nil
}
