package catalog

import (
	"context"
	"errors"
	"strings"
	"sync"

	icebergcatalog "github.com/apache/iceberg-go/catalog"
)

// namespace is what has been learned about one. A failure is not remembered.
type namespace struct {
	mu            sync.Mutex
	asked, exists bool
	location      string
}

// lockNamespace returns the namespace of a table, looked up and locked.
func (c *Catalog) lockNamespace(ctx context.Context, table []string) (*namespace, error) {
	levels := table[:len(table)-1]
	name := strings.Join(levels, ".")
	c.mu.Lock()
	n := c.namespaces[name]
	if n == nil {
		n = &namespace{}
		c.namespaces[name] = n
	}
	c.mu.Unlock()

	n.mu.Lock()
	if n.asked || c.inner == nil {
		return n, nil
	}
	if err := c.lookUp(ctx, n, levels); err != nil {
		n.mu.Unlock()
		return nil, err
	}
	return n, nil
}

func (c *Catalog) lookUp(ctx context.Context, n *namespace, levels []string) error {
	properties, err := c.inner.LoadNamespaceProperties(c.bind(ctx), levels)
	if err != nil && !errors.Is(err, icebergcatalog.ErrNoSuchNamespace) {
		return err
	}
	n.asked = true
	n.exists = err == nil
	n.location = properties["location"]
	return nil
}

var errNoWarehouse = errors.New("the catalog has no place for a new table; set warehouse in the provider block")

// CheckCreation reports whether a missing table's namespace exists, or why no table can be made there.
func (c *Catalog) CheckCreation(ctx context.Context, table string) (namespaceExists bool, err error) {
	id := identifier(table)
	if c.traits.FlatNamespaces && len(id) > 2 {
		return false, errors.New("this type of catalog has only one level of namespaces; take a dot out of the table argument")
	}
	n, err := c.lockNamespace(ctx, id)
	if err != nil {
		return false, err
	}
	defer n.mu.Unlock()
	if !c.traits.ChoosesLocations && n.location == "" && c.Properties[warehouseKey] == "" {
		return false, errNoWarehouse
	}
	return n.exists, nil
}

// CreateNamespace makes sure that a table's namespace exists.
func (c *Catalog) CreateNamespace(ctx context.Context, table string) error {
	id := identifier(table)
	n, err := c.lockNamespace(ctx, id)
	if err != nil {
		return err
	}
	defer n.mu.Unlock()
	if n.exists {
		return nil
	}
	// Some catalogs want each parent first. Only the last level has to work, and another run may win the race to it.
	for depth := 1; depth < len(id); depth++ {
		err = c.inner.CreateNamespace(c.bind(ctx), id[:depth], map[string]string{})
	}
	lookUpErr := c.lookUp(ctx, n, id[:len(id)-1])
	if !n.exists {
		return errors.Join(err, lookUpErr)
	}
	return nil
}

// newLocation is where a new table goes, in a catalog that does not choose.
func (c *Catalog) newLocation(ctx context.Context, id []string) (string, error) {
	warehouse := c.Properties[warehouseKey]
	name := id[len(id)-1]
	if c.traits.NamesAreFolders {
		return strings.TrimPrefix(warehouse, "file://") + "/" + strings.Join(id, "/"), nil
	}
	n, err := c.lockNamespace(ctx, id)
	if err != nil {
		return "", err
	}
	defer n.mu.Unlock()
	if n.location != "" {
		return strings.TrimSuffix(n.location, "/") + "/" + name, nil
	}
	if warehouse == "" {
		return "", errNoWarehouse
	}
	return warehouse + "/" + strings.Join(id[:len(id)-1], ".") + ".db/" + name, nil
}
