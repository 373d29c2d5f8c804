package laketest

import (
	"fmt"
	"strconv"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/rig/server"
)

// Hive returns the Hive metastore that all tests of the process share. Its warehouse is on disk,
// because the metastore opens each table's location and has no client for an object store.
func Hive(t testing.TB) Catalog {
	t.Helper()
	return sharedHive(t)
}

var sharedHive = Shared(func(t testing.TB) Catalog {
	port, dir := FreePort(t), SharedDir(t, "hive")
	startServer(t, server.Spec{Command: []string{Tool(t, "hive-metastore"), strconv.Itoa(port), dir}, Ready: server.Listens(port)}, AtExit)
	return Catalog{URI: fmt.Sprintf("thrift://127.0.0.1:%d", port), Warehouse: "file://" + dir + "/warehouse"}
})

// Moto returns the endpoint of the AWS emulator that all tests of the process share. It takes any key.
func Moto(t testing.TB) string {
	t.Helper()
	return sharedMoto(t)
}

var sharedMoto = Shared(func(t testing.TB) string {
	port := FreePort(t)
	startServer(t, server.Spec{
		Command: []string{Tool(t, "python"), "-m", "moto.server", "--host", "127.0.0.1", "--port", strconv.Itoa(port)},
		Ready:   server.Listens(port),
	}, AtExit)
	return server.URL(port)
})

// Glue returns moto's Glue catalog, with its warehouse on the shared S3 server. It has no URI, so the
// provider needs `type = "glue"`, and PyIceberg the property of that name.
func Glue(t testing.TB) Catalog {
	t.Helper()
	return Catalog{Warehouse: "s3://" + WarehouseBucket + "/glue", Properties: S3(t).Properties()}.With(map[string]string{
		"glue.endpoint":          Moto(t),
		"glue.region":            Region,
		"glue.access-key-id":     AccessKey,
		"glue.secret-access-key": SecretKey,
	})
}
