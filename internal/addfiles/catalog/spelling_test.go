package catalog

import (
	"strings"
	"testing"
)

func TestPropertiesOfJavaAndPyIcebergAreUnderstood(t *testing.T) {
	type properties = map[string]string
	for name, c := range map[string]struct {
		given, env, want properties
		refusal          string
	}{
		"client keys are used for each service that has none of its own": {
			given: properties{"client.access-key-id": "a", "client.secret-access-key": "b", "client.session-token": "c", "s3.access-key-id": "d"},
			want:  properties{"glue.access-key-id": "a", "rest.session-token": "c", "s3.access-key-id": "d", "s3.session-token": ""},
		},
		"path style reaches the warehouse too": {
			given: properties{"s3.path-style-access": "false"}, want: properties{"s3.force-virtual-addressing": "true"},
		},
		"a GCS host gains the path of the API, and a path stays": {
			given: properties{"gcs.service.host": "https://gcs.example.com", "gcs.endpoint": "https://gcs.example.com/other/"},
			want:  properties{"gcs.service.host": "https://gcs.example.com/storage/v1/", "gcs.endpoint": "https://gcs.example.com/other/"},
		},
		"a connection string without a name is for the account of its endpoint": {
			given: properties{"adls.connection-string": "BlobEndpoint=https://lake.example.com/"},
			want:  properties{"adls.connection-string.lake": "BlobEndpoint=https://lake.example.com/"},
		},
		"a SAS token in the environment is used for both host names": {
			env:  properties{"AZURE_STORAGE_ACCOUNT": "lake", "AZURE_STORAGE_SAS_TOKEN": "?sig=1"},
			want: properties{"adls.sas-token.lake.dfs.core.windows.net": "sig=1", "adls.sas-token.lake.blob.core.windows.net": "sig=1"},
		},
		"a key in the environment does not displace a token in properties": {
			given: properties{"adls.sas-token.lake.dfs.core.windows.net": "sig=1"},
			env:   properties{"AZURE_STORAGE_ACCOUNT": "lake", "AZURE_STORAGE_KEY": "k"},
			want:  properties{"adls.auth.shared-key.account.key": ""},
		},
		"a key without an account is refused":          {given: properties{"adls.account-key": "k"}, refusal: "adls.account-name"},
		"an identity that would be ignored is refused": {given: properties{"adls.client-secret": "s"}, refusal: "AZURE_CLIENT_SECRET"},
		"a Hive warehouse with a blank is refused": {
			given: properties{"uri": "thrift://localhost", "warehouse": "/my tables"}, refusal: "without blanks",
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, variable := range []string{"ACCOUNT", "KEY", "SAS_TOKEN", "CONNECTION_STRING"} {
				t.Setenv("AZURE_STORAGE_"+variable, c.env["AZURE_STORAGE_"+variable])
			}
			address, err := Config{Properties: c.given, WorkDir: "/"}.Resolve()
			if (err != nil) != (c.refusal != "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
				t.Fatalf("error = %v, want %q", err, c.refusal)
			}
			for key, want := range c.want {
				if got := address.Properties[key]; got != want {
					t.Errorf("%s = %q, want %q", key, got, want)
				}
			}
		})
	}
}
