package config

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/route"
)

// Metastore is the argument that takes tables from a metastore, in place of path_pattern.
type Metastore struct {
	Type         string  `tfsdk:"type"`
	URI          *string `tfsdk:"uri"`
	CatalogID    *string `tfsdk:"catalog_id"`
	TablePattern string  `tfsdk:"table_pattern"`
}

// MetastoreAddress is a checked Metastore.
type MetastoreAddress struct {
	// Type is catalog.Hive or catalog.Glue.
	Type, URI, CatalogID string

	pattern *route.TablePattern
}

// ErrTwoSources is the cause for path_pattern, files or files_from beside metastore.
var ErrTwoSources = errors.New("the argument metastore is set too, and says which files each table has; remove one of the two, or use a second resource")

// ParseMetastoreType is for metastore.type.
func ParseMetastoreType(text string) (string, error) {
	return keyword(text, catalog.Hive, catalog.Glue)
}

// ParseTablePattern is for metastore.table_pattern.
func ParseTablePattern(text string) (*route.TablePattern, error) {
	return route.ParseTablePattern(text)
}

// CheckMetastoreURI is for metastore.uri, which is "" if it is unset. Its errors do not quote it, since it may hold a password.
func CheckMetastoreURI(metastoreType, text string) error {
	text = strings.TrimSpace(text)
	if strings.Contains(text, "@") {
		return errors.New("the address holds a user or a password, which would go into the state; set the provider's properties instead")
	}
	if metastoreType == catalog.Hive && !catalog.IsMetastoreURI(text) {
		return errors.New("a Hive metastore needs its address; write thrift://host:9083, or several of those with commas between them")
	}
	if metastoreType != catalog.Glue || text == "" {
		return nil
	}
	if u, err := url.Parse(text); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return errors.New("the endpoint of Glue must start with https:// or http://; leave it out for the usual one of the region")
	}
	return nil
}

// CheckCatalogID is for metastore.catalog_id, which is "" if it is unset.
func CheckCatalogID(metastoreType, text string) error {
	if metastoreType == catalog.Hive && strings.TrimSpace(text) != "" {
		return errors.New("a Hive metastore has no such id; remove it")
	}
	return nil
}

// CheckTablePlaceholders is CheckPlaceholders for table_pattern.
func CheckTablePlaceholders(typedPattern, typedTable string) error {
	var p parser
	pattern, template := one(&p, "metastore.table_pattern", &typedPattern, ParseTablePattern), one(&p, "table", &typedTable, ParseTemplate)
	if p.err != nil {
		return nil //nolint:nilerr // An argument that is invalid on its own is left to its parser.
	}
	return template.CheckTableCaptures(pattern)
}

// CheckMetastoreRemoval is for an entry of remove_files beside metastore. It is matched against the paths
// that a table has stored, of which nothing says any more where their source table lay.
func CheckMetastoreRemoval(text string) error {
	if glob, err := ParseGlob(text); err == nil && glob.NeedsAStart() {
		return errors.New(`the tables of a metastore have no common folder at which it could start; write an absolute location, as in "s3://lake/orders/day=1/**"`)
	}
	return nil
}

// metastoreAddress is nil if the argument is unset.
func (a *Arguments) metastoreAddress(p *parser) *MetastoreAddress {
	m := a.Metastore
	if m == nil {
		return nil
	}
	if a.PathPattern != nil {
		p.note("path_pattern", *a.PathPattern, ErrTwoSources)
	}
	if a.Files != nil {
		p.note("files", "[...]", ErrTwoSources)
	}
	if a.FilesFrom != nil {
		p.note("files_from", *a.FilesFrom, ErrTwoSources)
	}
	address := &MetastoreAddress{
		Type: one(p, "metastore.type", &m.Type, ParseMetastoreType), URI: strings.TrimSpace(text(m.URI)), CatalogID: strings.TrimSpace(text(m.CatalogID)),
		pattern: one(p, "metastore.table_pattern", &m.TablePattern, ParseTablePattern),
	}
	p.note("metastore.uri", "...", CheckMetastoreURI(address.Type, address.URI))
	p.note("metastore.catalog_id", address.CatalogID, CheckCatalogID(address.Type, address.CatalogID))
	for _, glob := range a.RemoveFiles {
		p.note("remove_files", glob, CheckMetastoreRemoval(glob))
	}
	return address
}

// selection is what the fingerprint is made of.
func (m *MetastoreAddress) selection() []string {
	return []string{"metastore", m.Type, m.URI, m.CatalogID, m.pattern.String()}
}

// Reach gives a metastore the properties through which it is reached: lake_properties, or else the catalog's.
func (s Settings) Reach(m MetastoreAddress) catalog.Address {
	address := catalog.Address{Type: m.Type, Properties: map[string]string{}}
	if m.Type == catalog.Hive {
		address.URI = m.URI
	}
	// The server that is also the catalog wants the same TLS for both.
	if len(s.Lake) == 0 || m.Type == catalog.Hive && address.SameMetastore(s.Catalog) {
		maps.Copy(address.Properties, s.Catalog.Properties)
	}
	maps.Copy(address.Properties, s.Lake)
	if m.Type == catalog.Glue {
		address.Properties[glueEndpointKey] = cmp.Or(m.URI, address.Properties[glueEndpointKey])
		address.Properties[GlueIDKey] = cmp.Or(m.CatalogID, address.Properties[GlueIDKey])
	}
	return address
}

// The properties that uri and catalog_id stand for in Glue.
const (
	glueEndpointKey = "glue.endpoint"
	GlueIDKey       = "glue.id"
)
