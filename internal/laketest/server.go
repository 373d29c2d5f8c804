package laketest

import (
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/server"
)

// FreePort returns a loopback port that nothing listens on and that no other test here was given.
func FreePort(t testing.TB) int {
	t.Helper()
	port, err := server.FreePort(t.Context())
	check.NoError(t, err)
	return port
}

// startServer starts a server in a new folder, and hands its Stop to atEnd: AtExit or a test's Cleanup.
func startServer(t testing.TB, spec server.Spec, atEnd func(stop func())) *server.Server {
	t.Helper()
	s, err := server.Start(t.Context(), SharedDir(t, "server"), spec)
	check.NoError(t, err)
	atEnd(s.Stop)
	return s
}
