package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/property"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// Provider is the arguments that all registrations share.
type Provider struct {
	CatalogURI         *string           `tfsdk:"catalog_uri"`
	Type               *string           `tfsdk:"type"`
	CatalogName        *string           `tfsdk:"catalog_name"`
	Warehouse          *string           `tfsdk:"warehouse"`
	Token              *string           `tfsdk:"token"`
	Headers            map[string]string `tfsdk:"headers"`
	Auth               *Auth             `tfsdk:"auth"`
	Properties         map[string]string `tfsdk:"properties"`
	LakeProperties     map[string]string `tfsdk:"lake_properties"`
	MaxConcurrentReads *int              `tfsdk:"max_concurrent_reads"`
	CacheDir           *string           `tfsdk:"cache_dir"`
	ProgressFile       *string           `tfsdk:"progress_file"`
}

// Auth is the ways to authenticate to a REST catalog other than a token.
type Auth struct {
	OAuth2 *OAuth2 `tfsdk:"oauth2"`
	SigV4  *SigV4  `tfsdk:"sigv4"`
}

// OAuth2 is the client credentials flow.
type OAuth2 struct {
	Credential *string `tfsdk:"credential"`
	ServerURI  *string `tfsdk:"server_uri"`
	Scope      *string `tfsdk:"scope"`
	Audience   *string `tfsdk:"audience"`
	Resource   *string `tfsdk:"resource"`
}

// SigV4 is AWS request signing.
type SigV4 struct {
	Region  *string `tfsdk:"region"`
	Service *string `tfsdk:"service"`
}

// CatalogTypes are the values of type.
var CatalogTypes = catalog.Types

// Settings are a checked Provider, with what the environment and the defaults add to it.
type Settings struct {
	Catalog catalog.Address
	// Lake has the storage properties of the source. If it is empty, those of the catalog serve the source too.
	Lake map[string]string
	// MaxReads is the number of footer reads in flight, or 0 for a default that suits the store.
	MaxReads int
	// CacheDir is "" for no cache.
	CacheDir string
	// ProgressFile is an absolute local path, or "".
	ProgressFile string
	// Ignored has a sentence for each argument or property that has no effect.
	Ignored []string
}

// Settings checks the arguments. It connects to nothing.
func (m *Provider) Settings() (Settings, error) {
	var p parser
	if n := m.MaxConcurrentReads; n != nil {
		p.note("max_concurrent_reads", strconv.Itoa(*n), ConcurrentReads.Check(float64(*n)))
	}
	address, err := m.catalog().Resolve()
	if lakeErr := store.Check(m.LakeProperties); err == nil && lakeErr != nil {
		err = fmt.Errorf("in lake_properties, %w", lakeErr)
	}
	progressFile := one(&p, "progress_file", m.ProgressFile, ParseLocalFile)
	return Settings{
		ProgressFile: progressFile,
		Catalog:      address, Lake: m.LakeProperties, MaxReads: valueOr(m.MaxConcurrentReads, 0), CacheDir: m.cacheDir(), Ignored: m.ignored(address),
	}, cmp.Or(err, p.err)
}

// Secrets lists the values that must never be shown.
func (s Settings) Secrets() []string { return append(s.Catalog.Secrets(), property.Secrets(s.Lake)...) }

// ignored looks only at the block: the environment serves other programs too.
func (m *Provider) ignored(address catalog.Address) []string {
	sentences := slices.Concat(property.Ignored(m.Properties, address.Type), address.IgnoredAuth(), property.IgnoredForLake(m.LakeProperties))
	for _, argument := range []struct {
		name  string
		isSet bool
	}{{"token", text(m.Token) != ""}, {"headers", len(m.Headers) > 0}, {"auth", valueOr(m.Auth, Auth{}) != Auth{}}} {
		if argument.isSet && address.Type != catalog.REST {
			sentences = append(sentences, argument.name+` has no effect: only a catalog of type "rest" uses it.`)
		}
	}
	return sentences
}

// catalog takes from the environment only what the block leaves open.
func (m *Provider) catalog() catalog.Config {
	c := catalog.Config{
		Type: text(m.Type), URI: text(m.CatalogURI), Name: text(m.CatalogName), Token: text(m.Token),
		Warehouse: cmp.Or(text(m.Warehouse), m.Properties["warehouse"], os.Getenv("ICEBERG_WAREHOUSE")),
		Headers:   m.Headers, Properties: m.Properties, WorkDir: workDir(),
	}
	if c.Type != catalog.Glue && c.Type != catalog.Hadoop {
		c.URI = cmp.Or(c.URI, m.Properties["uri"], os.Getenv("ICEBERG_CATALOG_URI"))
	}
	auth := valueOr(m.Auth, Auth{})
	if o := auth.OAuth2; o != nil {
		c.OAuth2 = catalog.OAuth2{
			Credential: text(o.Credential), ServerURI: text(o.ServerURI), Scope: text(o.Scope), Audience: text(o.Audience), Resource: text(o.Resource),
		}
	}
	if s := auth.SigV4; s != nil {
		c.SigV4 = &catalog.SigV4{Region: text(s.Region), Service: text(s.Service)}
	}
	if c.SigV4 == nil && cmp.Or(c.Token, c.OAuth2.Credential, m.Properties["token"], m.Properties["credential"]) == "" {
		c.OAuth2.Credential = os.Getenv("ICEBERG_CREDENTIAL")
		if auth.OAuth2 == nil {
			c.Token = os.Getenv("ICEBERG_TOKEN")
		}
	}
	return c
}

func (m *Provider) cacheDir() string {
	if m.CacheDir != nil {
		return absolute(*m.CacheDir)
	}
	home, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return absolute(filepath.Join(home, "terraform-provider-iceberg"))
}
