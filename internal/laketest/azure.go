package laketest

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/server"
)

// The one storage account that Azurite is given. Locations name AzureHost, but every client is pointed
// at the emulator.
const (
	AzureAccount = "testaccount"
	AzureKey     = "YXp1cmUtdGVzdC1rZXk="
	AzureHost    = AzureAccount + ".dfs.core.windows.net"
)

// AzureServer is Azurite's blob service, with the containers LakeBucket and WarehouseBucket.
type AzureServer struct {
	Endpoint string // without the account
	Client   *azblob.Client
}

// Azure returns the server that all tests of the process share.
func Azure(t testing.TB) AzureServer {
	t.Helper()
	return sharedAzure(t)
}

var sharedAzure = Shared(func(t testing.TB) AzureServer {
	port := FreePort(t)
	startServer(t, server.Spec{
		Command: []string{
			Tool(t, "azurite"), "--blobHost", "127.0.0.1", "--blobPort", strconv.Itoa(port),
			"--disableTelemetry", "--inMemoryPersistence", "--skipApiVersionCheck", "--silent",
		},
		Env:   []string{"AZURITE_ACCOUNTS=" + AzureAccount + ":" + AzureKey},
		Ready: server.Listens(port),
	}, AtExit)
	s := AzureServer{Endpoint: server.URL(port)}
	var err error
	s.Client, err = azblob.NewClientFromConnectionString(s.ConnectionString(AzureKey), nil)
	check.NoError(t, err)
	for _, container := range []string{LakeBucket, WarehouseBucket} {
		_, err := s.Client.CreateContainer(t.Context(), container, nil)
		check.NoError(t, err)
	}
	return s
})

// ConnectionString returns a connection string with this key.
func (s AzureServer) ConnectionString(key string) string {
	return fmt.Sprintf("DefaultEndpointsProtocol=http;AccountName=%s;AccountKey=%s;BlobEndpoint=%s/%[1]s;", AzureAccount, key, s.Endpoint)
}

// Properties returns a new map of the Iceberg properties that reach this server.
func (s AzureServer) Properties() map[string]string {
	return map[string]string{
		"adls.connection-string": s.ConnectionString(AzureKey),
		// PyIceberg's default for a file on disk cannot open one on Azure.
		"py-io-impl": "pyiceberg.io.fsspec.FsspecFileIO",
	}
}

// Put writes the blob at an abfss://container@AzureHost/ location.
func (s AzureServer) Put(t testing.TB, location string, data []byte) {
	t.Helper()
	container, key, _ := strings.Cut(strings.TrimPrefix(location, "abfss://"), "@"+AzureHost+"/")
	_, err := s.Client.UploadBuffer(t.Context(), container, key, data, nil)
	check.NoError(t, err)
}
