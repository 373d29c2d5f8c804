package faulttest

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	icebergcatalog "github.com/apache/iceberg-go/catalog"
	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog/memcatalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/memstore"
)

// memory is the ground of fakes. It needs a synctest bubble, where the clients interleave by the time that their calls take.
type memory struct {
	t       *testing.T
	lake    *memstore.Store
	catalog *memcatalog.Catalog
	traits  catalog.Traits
}

func inMemory(t *testing.T, random *rand.Rand) ground {
	rest, sql := catalog.Traits{ChoosesLocations: true, MayConflictWithItself: true}, catalog.Traits{SettlesAtOnce: true}
	m := &memory{t, memstore.New(), memcatalog.New(), pick(random, []catalog.Traits{rest, rest, rest, sql, sql})}
	m.catalog.SetTraits(m.traits)
	m.catalog.SetWarehouse("s3://warehouse")
	m.lake.SetPageSize(pick(random, []int{2, 1000}))
	return m
}

func (m *memory) String() string {
	return map[bool]string{true: "memory, like SQL", false: "memory, like REST"}[m.traits.SettlesAtOnce]
}
func (m *memory) lakeURL() string        { return "s3://lake" }
func (m *memory) namespace() string      { return "db" }
func (m *memory) reportsCommits() bool   { return true }
func (m *memory) pause(d time.Duration)  { time.Sleep(d) }
func (m *memory) remove(location string) { m.lake.Remove(location) }

func (m *memory) put(location string, data []byte, modified time.Time) {
	m.lake.Put(location, data, modified)
}

func (m *memory) engine() *otherEngine {
	return &otherEngine{ctx: m.t.Context(), catalog: m.catalog.Engine(), entries: map[string][]iceberg.ManifestEntry{}}
}

func (m *memory) connect(faults *sabotage, hooks hooks) connection {
	l := &link{Backend: m.catalog.Engine().Backend, memory: m, hooks: hooks}
	settings := config.Settings{Catalog: m.catalog.Address()}
	if faults != nil {
		l.faults = *faults
		l.faults.injections = slices.Clone(faults.injections)
		if faults.cached {
			settings.CacheDir = m.t.TempDir()
		}
	}
	l.random = rand.New(rand.NewPCG(l.faults.seed, 0))
	return connection{settings: settings, heal: func() {}, open: func() addfiles.Ground {
		ground := addfiles.Ground{Catalog: l, Stores: linkedLake{m.lake, l}, Pool: spill.NewPool(spill.DefaultMemory)}
		if l.faults.seed%4 == 1 {
			ground.ExactFiles = 1 // As for a lake of millions.
		}
		return ground
	}}
}

// link is one client's way to the catalog. It does what a proxy and the client's own retries do together.
type link struct {
	catalog.Backend
	memory *memory
	hooks  hooks

	mu     sync.Mutex
	faults sabotage
	random *rand.Rand
	calls  int
	// late delivers the commit that has timed out.
	late func()
}

func (l *link) Open(ctx context.Context) (*catalog.Catalog, error) {
	return catalog.Over(l, linkedFiles{l.memory.catalog.IO(), l}, l.memory.catalog.Address(), l.memory.traits), ctx.Err()
}

// meet takes the time of a call, and returns its fault.
func (l *link) meet(kind call) (fault memcatalog.Fault) {
	l.mu.Lock()
	takes := time.Duration(1+l.random.IntN(100_000)) * time.Microsecond
	l.calls++
	if at := l.faults.diesAt; at > 0 && l.calls >= at {
		l.hooks.crash()
		fault = memcatalog.Fault{Failure: memcatalog.RequestLost.Failure, TakesEffect: l.calls == at && l.faults.lastLands}
	} else if i := l.nextInjection(kind); i != nil {
		l.hooks.fault()
		takes += time.Second
		// Only a commit is never sent again. Of other calls, the client gives up on some.
		if kind == commitCall || i.fault.final || i.times > 0 {
			fault = i.fault.inMemory
		}
	}
	l.mu.Unlock()
	// The engine holds a lock while it creates a namespace, and a slot of the whole process while it works on a manifest.
	// A bubble's time stands still while one of its goroutines waits for either, so these calls take none.
	if kind != namespaceCall && kind != metadataRead && kind != metadataWrite {
		time.Sleep(takes)
	}
	return fault
}

func (l *link) nextInjection(kind call) *injection {
	for n := range l.faults.injections {
		switch i := &l.faults.injections[n]; {
		case i.call != kind || i.times == 0:
		case i.skip > 0:
			i.skip--
		default:
			i.times--
			return i
		}
	}
	return nil
}

func (l *link) read(kind call) error {
	fault := l.meet(kind)
	if fault.Failure.Rejected {
		return store.ErrDenied
	}
	return fault.Failure.Err
}

// write carries out a call whose answer may be lost.
func (l *link) write(kind call, do func() error) error {
	fault := l.meet(kind)
	if fault.Failure.Err == nil {
		return do()
	}
	if fault.TakesEffect {
		_ = do()
	}
	if fault.TakesEffect && l.memory.traits.SettlesAtOnce {
		return &memcatalog.AnswerLost.Failure
	}
	return &fault.Failure
}

// deliverLate lets the commit land that has timed out, if this is the call that it waits for.
func (l *link) deliverLate(kind call, id table.Identifier) {
	l.mu.Lock()
	late := l.late
	if late == nil || kind != l.faults.lateBefore || id[len(id)-1] != l.faults.lateTable {
		l.mu.Unlock()
		return
	}
	l.late, l.faults.lateTable = nil, ""
	l.mu.Unlock()
	late()
}

func (l *link) holdBack(id table.Identifier, commit func() error) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.memory.traits.SettlesAtOnce || l.late != nil || id[len(id)-1] != l.faults.lateTable {
		return false
	}
	l.late = func() { _ = commit() }
	return true
}

func (l *link) relink(t *table.Table, err error) (*table.Table, error) {
	if err != nil {
		return nil, err
	}
	files := func(context.Context) (icebergio.IO, error) { return linkedFiles{l.memory.catalog.IO(), l}, nil }
	return table.New(t.Identifier(), t.Metadata(), t.MetadataLocation(), files, l), nil
}

func (l *link) LoadTable(ctx context.Context, id table.Identifier) (*table.Table, error) {
	l.deliverLate(loadCall, id)
	if err := l.read(loadCall); err != nil {
		return nil, err
	}
	return l.relink(l.Backend.LoadTable(ctx, id))
}

func (l *link) CommitTable(
	ctx context.Context, id table.Identifier, requirements []table.Requirement, updates []table.Update,
) (committed table.Metadata, pointer string, err error) {
	if err := ctx.Err(); err != nil {
		return nil, "", err
	}
	commit := func() (err error) {
		l.hooks.commit(strings.Join(id, "."), func() {
			committed, pointer, err = l.Backend.CommitTable(context.WithoutCancel(ctx), id, requirements, updates)
		})
		return err
	}
	l.deliverLate(commitCall, id)
	if l.holdBack(id, commit) {
		return nil, "", &memcatalog.RequestLost.Failure
	}
	if err := l.write(commitCall, commit); err != nil {
		return nil, "", err
	}
	return committed, pointer, nil
}

func (l *link) CreateTable(ctx context.Context, id table.Identifier, schema *iceberg.Schema, options ...icebergcatalog.CreateTableOpt) (*table.Table, error) {
	if err := l.read(stagingCall); err != nil {
		return nil, err
	}
	return l.relink(l.Backend.CreateTable(ctx, id, schema, options...))
}

func (l *link) CreateNamespace(ctx context.Context, levels table.Identifier, properties iceberg.Properties) error {
	return l.write(namespaceCall, func() error { return l.Backend.CreateNamespace(ctx, levels, properties) })
}

// linkedFiles is the warehouse.
type linkedFiles struct {
	icebergio.WriteFileIO
	link *link
}

func (f linkedFiles) Open(name string) (icebergio.File, error) {
	if err := f.link.read(metadataRead); err != nil {
		return nil, err
	}
	return f.WriteFileIO.Open(name)
}

func (f linkedFiles) WriteFile(name string, content []byte) error {
	return errors.Unwrap(f.link.write(metadataWrite, func() error { return f.WriteFileIO.WriteFile(name, content) }))
}

type linkedLake struct {
	*memstore.Store
	link *link
}

func (s linkedLake) For(ctx context.Context, _ string) (store.Store, error) { return s, ctx.Err() }

func (s linkedLake) List(ctx context.Context, folder string, options store.ListOptions, emit func(store.Batch)) error {
	err := s.link.read(listingCall)
	if err != nil {
		return err
	}
	listErr := s.Store.List(ctx, folder, options, func(batch store.Batch) {
		if err == nil {
			emit(batch)
			err = s.link.read(laterPageCall)
		}
	})
	return cmp.Or(err, listErr)
}

func (s linkedLake) Stat(ctx context.Context, path string) (store.Object, error) {
	if err := s.link.read(footerCall); err != nil {
		return store.Object{}, err
	}
	return s.Store.Stat(ctx, path)
}

func (s linkedLake) Read(ctx context.Context, o store.Object, offset int64, buf []byte) error {
	if err := s.link.read(footerCall); err != nil {
		return err
	}
	return s.Store.Read(ctx, o, offset, buf)
}
