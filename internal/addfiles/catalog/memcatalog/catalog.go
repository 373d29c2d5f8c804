package memcatalog

import (
	"context"
	"sync"

	"github.com/apache/iceberg-go"
	icebergio "github.com/apache/iceberg-go/io"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
)

// DefaultWarehouse is where tables go unless SetWarehouse or their namespace says otherwise.
const DefaultWarehouse = "mem://warehouse"

// Catalog is a catalog.Connector. It is safe for concurrent use.
type Catalog struct {
	files *files

	mu         sync.Mutex
	settings   settings
	tables     map[string]version
	namespaces map[string]iceberg.Properties
	commits    map[string]int
	loadErrors map[string]error
}

// settings are what a test has asked for.
type settings struct {
	traits       catalog.Traits
	warehouse    string
	openError    error
	cannotStage  bool
	beforeCommit func(table string)
	failCommit   func(table string) Fault
}

// New returns a catalog without namespaces, with the traits of SQLite.
func New() *Catalog {
	return &Catalog{
		files:    &files{content: icebergio.NewMemFS()},
		settings: settings{traits: catalog.Traits{SettlesAtOnce: true}, warehouse: DefaultWarehouse},
		tables:   map[string]version{}, namespaces: map[string]iceberg.Properties{}, commits: map[string]int{}, loadErrors: map[string]error{},
	}
}

func (c *Catalog) current() settings {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.settings
}

func (c *Catalog) change(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}

// Address is what messages call the catalog.
func (c *Catalog) Address() catalog.Address {
	return catalog.Address{Type: "memory", Name: "default", Properties: map[string]string{"warehouse": c.current().warehouse}}
}

func (c *Catalog) Open(ctx context.Context) (*catalog.Catalog, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	now := c.current()
	if now.openError != nil {
		return nil, now.openError
	}
	return catalog.Over(faulty{backend{c}}, c.files, c.Address(), now.traits), nil
}

// SetTraits is for a catalog that is still empty. FoldsCase and ChoosesLocations also change how it behaves.
func (c *Catalog) SetTraits(traits catalog.Traits) { c.change(func() { c.settings.traits = traits }) }

// SetWarehouse sets where new tables go, without a final slash. Whatever the scheme, their files stay in this catalog's memory.
func (c *Catalog) SetWarehouse(folder string) { c.change(func() { c.settings.warehouse = folder }) }

// Commits counts the changes to a table that took effect through Open's catalogs.
func (c *Catalog) Commits(table string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.commits[c.key(table)]
}

// Files returns the locations of all table metadata, manifest lists and manifests, in order.
func (c *Catalog) Files() []string { return c.files.list() }

// IO reads, writes and removes those files.
func (c *Catalog) IO() icebergio.WriteFileIO { return c.files }
