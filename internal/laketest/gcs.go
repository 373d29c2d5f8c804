package laketest

import (
	"bytes"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/server"
)

// GCSToken is the bearer token with which tests reach GCS.
const GCSToken = "gcs-token-3d9b"

// GCSServer is fake-gcs-server, with LakeBucket and WarehouseBucket. It checks no credentials.
type GCSServer struct {
	Endpoint string
}

// GCS returns the server that all tests of the process share.
func GCS(t testing.TB) GCSServer {
	t.Helper()
	return sharedGCS(t)
}

var sharedGCS = Shared(func(t testing.TB) GCSServer {
	port := FreePort(t)
	s := GCSServer{Endpoint: server.URL(port)}
	startServer(t, server.Spec{
		Command: []string{
			Tool(t, "fake-gcs-server"), "-scheme", "http", "-host", "127.0.0.1", "-port", strconv.Itoa(port), "-backend", "memory",
			"-public-host", strings.TrimPrefix(s.Endpoint, "http://"), "-external-url", s.Endpoint,
		},
		Ready: server.Answers(s.Endpoint + "/storage/v1/b"),
	}, AtExit)
	for _, bucket := range []string{LakeBucket, WarehouseBucket} {
		s.post(t, "/storage/v1/b", "application/json", fmt.Appendf(nil, `{"name":%q}`, bucket))
	}
	return s
})

// Properties returns a new map of the Iceberg properties that reach this server.
func (s GCSServer) Properties() map[string]string {
	return map[string]string{"gcs.service.host": s.Endpoint, "gcs.oauth2.token": GCSToken, "gcs.oauth2.token-expires-at": "4102444800000"}
}

// Put writes the object at a gs:// location.
func (s GCSServer) Put(t testing.TB, location string, data []byte) {
	t.Helper()
	bucket, key, _ := strings.Cut(strings.TrimPrefix(location, "gs://"), "/")
	s.post(t, "/upload/storage/v1/b/"+bucket+"/o?uploadType=media&name="+url.QueryEscape(key), "application/octet-stream", data)
}

func (s GCSServer) post(t testing.TB, path, contentType string, body []byte) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.Endpoint+path, bytes.NewReader(body))
	check.NoError(t, err)
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	check.NoError(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("POST %s: %s", path, response.Status)
	}
}
