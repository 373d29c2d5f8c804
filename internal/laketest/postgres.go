package laketest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/server"
)

// PostgresPassword is the password of the PostgreSQL server's one user.
const PostgresPassword = "pg-secret-7f3a"

// Postgres returns a catalog in a new, empty database of the PostgreSQL server that all tests of the
// process share. Its warehouse is on disk.
func Postgres(t testing.TB) Catalog {
	t.Helper()
	uri, database := sharedPostgres(t), Unique("db")
	conn, err := pgx.Connect(t.Context(), uri+"/postgres")
	check.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "CREATE DATABASE "+database)
	check.NoError(t, err)
	// As PyIceberg's documentation spells it, with the name of its driver.
	return Catalog{URI: strings.Replace(uri, ":", "+psycopg2:", 1) + "/" + database, Warehouse: "file://" + SharedDir(t, "warehouse")}
}

var sharedPostgres = Shared(func(t testing.TB) string {
	postgres, port := Tool(t, "postgres"), FreePort(t)
	// Not a SharedDir, which no other user can enter.
	dir, err := os.MkdirTemp("", "postgres")
	check.NoError(t, err)
	AtExit(func() { _ = os.RemoveAll(dir) })
	password, data := filepath.Join(dir, "password"), filepath.Join(dir, "data")
	check.NoError(t, os.WriteFile(password, []byte(PostgresPassword), 0o600))

	// PostgreSQL does not run as root.
	as := []string{"env"}
	if os.Geteuid() == 0 {
		const nobody = 65534
		check.NoError(t, os.Chown(dir, nobody, nobody))
		check.NoError(t, os.Chown(password, nobody, nobody))
		as = []string{"setpriv", "--reuid", strconv.Itoa(nobody), "--regid", strconv.Itoa(nobody), "--clear-groups"}
	}
	Output(t, as[0], append(as[1:], filepath.Join(filepath.Dir(postgres), "initdb"), "--pgdata", data, "--no-sync",
		"--locale", "C", "--encoding", "UTF8", "--username", "iceberg", "--pwfile", password, "--auth", "scram-sha-256")...)

	uri := fmt.Sprintf("postgresql://iceberg:%s@127.0.0.1:%d", PostgresPassword, port)
	startServer(t, server.Spec{
		Command: append(as, postgres, "-D", data, "-h", "127.0.0.1", "-p", strconv.Itoa(port), "-k", dir, "-F"),
		Ready: func() bool {
			conn, err := pgx.Connect(t.Context(), uri+"/postgres")
			return err == nil && conn.Close(t.Context()) == nil
		},
		Signal: syscall.SIGINT, // so that it ends its own children
	}, AtExit)
	return uri
})
