package laketest

import (
	"fmt"
	"maps"
	"strconv"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/rig/server"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// Catalog says how the provider and PyIceberg reach one catalog. Its fields are URI, Warehouse
// and Properties.
type Catalog terraform.Catalog

// REST returns the reference REST catalog that all tests of the process share, with its warehouse at
// s3://tables/rest. Each test keeps to a namespace of its own, from Unique.
func REST(t testing.TB) Catalog {
	t.Helper()
	return Catalog{URI: sharedREST(t), Properties: S3(t).Properties()}
}

var sharedREST = Shared(func(t testing.TB) string {
	port, env := FreePort(t), restOnS3(t)
	if dockerAnswers(t) {
		composeUp(t, "rest", fmt.Sprintf("REST_CATALOG_PORT=%d", port))
	} else {
		startServer(t, restSpec(t, port, "s3://"+WarehouseBucket+"/rest", env), AtExit)
	}
	return server.URL(port)
})

// StartREST starts a reference REST catalog for one test, never in a container. The warehouse is
// file:///… or lies on the shared S3 server; env holds more CATALOG_* settings.
func StartREST(t testing.TB, warehouse string, env ...string) (Catalog, *server.Server) {
	t.Helper()
	port := FreePort(t)
	catalog := Catalog{URI: server.URL(port), Properties: map[string]string{}}
	if strings.HasPrefix(warehouse, "s3") {
		catalog.Properties, env = S3(t).Properties(), append(restOnS3(t), env...)
	}
	return catalog, startServer(t, restSpec(t, port, warehouse, env), t.Cleanup)
}

func restSpec(t testing.TB, port int, warehouse string, env []string) server.Spec {
	return server.Spec{
		Command: []string{Tool(t, "rest-catalog"), strconv.Itoa(port), SharedDir(t, "rest"), warehouse},
		Env:     env,
		Ready:   server.Answers(server.URL(port) + "/v1/config"),
	}
}

func restOnS3(t testing.TB) []string {
	return []string{
		"CATALOG_S3_ENDPOINT=" + S3(t).Endpoint,
		"CATALOG_S3_ACCESS__KEY__ID=" + AccessKey,
		"CATALOG_S3_SECRET__ACCESS__KEY=" + SecretKey,
	}
}

// SQLite returns a catalog whose database and warehouse will lie in dir. It creates neither.
func SQLite(dir string) Catalog { return Catalog(terraform.SQLite(dir)) }

// With returns a copy of the catalog with more properties.
func (c Catalog) With(properties map[string]string) Catalog {
	merged := map[string]string{}
	maps.Copy(merged, c.Properties)
	maps.Copy(merged, properties)
	c.Properties = merged
	return c
}

// Provider returns the provider block for this catalog, with any more arguments, such as `token = "t"`.
func (c Catalog) Provider(arguments ...string) string {
	return terraform.Catalog(c).Provider(arguments...)
}
