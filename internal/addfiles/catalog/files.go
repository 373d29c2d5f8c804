package catalog

import (
	"context"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	icebergio "github.com/apache/iceberg-go/io"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// iceberg-go's catalogs write metadata.json themselves, through whatever is registered for a scheme.
// With our own stores there, every property that reaches the lake and the manifests reaches those files too.
func init() {
	for _, scheme := range store.Schemes {
		icebergio.Unregister(scheme)
		icebergio.Register(scheme, openFiles)
	}
}

type (
	catalogKey struct{}
	tableKey   struct{}
)

// openFiles gets the user's properties, overlaid with a table's and with what the server sent for it.
func openFiles(ctx context.Context, _ *url.URL, properties map[string]string) (icebergio.IO, error) {
	c, _ := ctx.Value(catalogKey{}).(*Catalog)
	if c == nil || c.stores == nil {
		// The Hadoop catalog opens its folders once, without a context, and with the user's properties alone.
		return store.New(properties, 1).Files(ctx, properties, nil), nil
	}
	t, _ := ctx.Value(tableKey{}).(*Table)
	isTables := func(name string) bool {
		// Only a REST catalog adds properties of its own.
		return c.Type != REST || t != nil && t.Metadata().Properties()[name] == properties[name]
	}
	forStorage, forSigner := c.withoutTables(properties, isTables)
	return c.stores.Files(ctx, forStorage, c.signer(forSigner)), nil
}

var (
	// destinations say where a token goes that works for whoever has it.
	destinations = regexp.MustCompile(`^(gcs\.(service\.host|endpoint)|adls\.(endpoint|protocol|account-host|blob-storage-.*))$`)
	protections  = regexp.MustCompile(`^s3\.(sse\..*|sse-kms-key-id|server-side-encryption)$`)
)

// withoutTables keeps whoever may set a table's properties from choosing where our credentials go, a signer included, and from undoing the user's encryption or ACL.
func (c *Catalog) withoutTables(properties map[string]string, isTables func(name string) bool) (forStorage, forSigner map[string]string) {
	encrypts := slices.ContainsFunc(slices.Collect(maps.Keys(c.Properties)), protections.MatchString)
	forStorage, forSigner = maps.Clone(properties), maps.Clone(properties)
	for name := range properties {
		if !isTables(name) {
			continue
		}
		forSigner[name] = c.Properties[name]
		if destinations.MatchString(name) || encrypts && protections.MatchString(name) || name == "s3.acl" && c.Properties[name] != "" {
			forStorage[name] = c.Properties[name]
		}
	}
	return forStorage, forSigner
}

// bind prepares a context for a call into iceberg-go.
func (c *Catalog) bind(ctx context.Context) context.Context {
	return context.WithValue(ctx, catalogKey{}, c)
}

// files opens the table's storage for one call. With vended credentials iceberg-go keeps
// the first one that it opened, whose context may have ended since.
func (t *Table) files(ctx context.Context) (icebergio.IO, error) {
	opened, err := t.loaded.FS(context.WithValue(t.catalog.bind(ctx), tableKey{}, t))
	if remote, ok := opened.(*store.Files); ok {
		return remote.In(ctx), nil
	}
	return opened, err
}

// noteFolders remembers where a table keeps what engines write for it.
func (c *Catalog) noteFolders(t *Table) {
	m := t.Metadata()
	for _, folder := range append(t.Folders().Data, m.Location()) {
		if folder != "" {
			c.folders.Store(anySpelling(strings.TrimSuffix(folder, "/")+"/"), true)
		}
	}
}

// InWarehouse reports whether a remote path lies in the warehouse, or in the folders of a table that has been loaded.
func (c *Catalog) InWarehouse(path string) bool {
	if warehouse := c.Properties[warehouseKey]; !location.IsLocal(warehouse) && location.Within(warehouse, path) {
		return true
	}
	return c.InLoadedTable(path)
}

// InLoadedTable reports whether a remote path lies in the folders of a table that has been loaded.
func (c *Catalog) InLoadedTable(path string) bool {
	for folder := location.Folder(anySpelling(path)); folder != "" && !location.IsLocal(folder); folder = location.Parent(folder) {
		if _, found := c.folders.Load(folder); found {
			return true
		}
	}
	return false
}

// anySpelling is the same for all the schemes and host names of one location.
func anySpelling(path string) string {
	_, rest, _ := strings.Cut(path, "://")
	authority, _, _ := strings.Cut(rest, "/")
	account, _, _ := strings.Cut(authority, ".")
	return location.Respell(path, "abfss://"+account+"/")
}
