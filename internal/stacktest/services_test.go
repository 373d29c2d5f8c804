package stacktest

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

// service stands in for a hosted catalog. It has that catalog's paths and its way to authenticate, and
// the reference catalog does the rest.
type service struct {
	root      string // the path of the catalog's URI
	warehouse string
	prefix    string // what the server has clients put into each later path, escaped
	guard     trait
	env       []string
}

// routes is the trait that serves the catalog under the service's paths.
func (s service) routes(next proxy.Fault) proxy.Fault {
	return func(x *proxy.Exchange) {
		path, prefixed := strings.CutPrefix(x.URL.EscapedPath(), s.root+"/v1/"+s.prefix+"/")
		switch {
		case x.URL.Path == s.root+"/v1/config" && x.URL.Query().Get("warehouse") == s.warehouse:
			proxy.JSON(http.StatusOK, map[string]properties{"defaults": {}, "overrides": {"prefix": s.prefix}})(x)
		case prefixed:
			x.URL = &url.URL{Path: "/v1/" + path, RawQuery: x.URL.RawQuery}
			next(x)
		default:
			proxy.Refusal(http.StatusBadRequest, "No route to "+x.URL.String())(x)
		}
	}
}

func services() map[string]service {
	const arn = "arn:aws:s3tables:us-east-1:123456789012:bucket/analytics"
	var (
		token      = []string{"ICEBERG_TOKEN=" + goodSecret}
		credential = []string{"ICEBERG_CREDENTIAL=loader:" + goodSecret}
		signer     = []string{"AWS_ACCESS_KEY_ID=signer", "AWS_SECRET_ACCESS_KEY=" + goodSecret}
		polaris    = &tokenServer{path: "/api/catalog/v1/oauth/tokens", lifetime: 3600, form: properties{"scope": "PRINCIPAL_ROLE:ALL"}}
		keycloak   = &tokenServer{path: "/realms/iceberg/protocol/openid-connect/token", lifetime: 3600, form: properties{"scope": "lakekeeper"}}
	)
	return map[string]service{
		"polaris":    {"/api/catalog", "analytics", "analytics", both(admitting(proxy.HasHeader("Polaris-Realm", "POLARIS")), polaris.guard), credential},
		"lakekeeper": {"/catalog", "analytics", "5f1c1c9e-0000-4000-8000-000000000001", keycloak.guard, credential},
		"nessie":     {"/iceberg/main", "", "main%7Cwarehouse", bearer, token},
		"unity":      {"/api/2.1/unity-catalog/iceberg-rest", "analytics", "catalogs/analytics", bearer, token},
		"glue-rest":  {"/iceberg", "123456789012", "catalogs/123456789012", both(admitting(signedFor("us-east-1", "glue")), withoutStaging), signer},
		"s3-tables":  {"/iceberg", arn, url.QueryEscape(arn), both(admitting(signedFor("us-east-1", "s3tables")), withoutStaging), signer},
	}
}

var exampleHost = regexp.MustCompile(`https://[^/"]+`)

// Only the host of an example changes. The warehouse's keys come with each table, so that it needs no properties.
func TestCatalogExamplesRegisterThroughAStandIn(t *testing.T) {
	folder := filepath.Join(laketest.Root(), "examples", "catalogs")
	examples, err := os.ReadDir(folder)
	check.NoError(t, err)
	check.Equal(t, "the number of examples, one for each stand-in", len(examples), len(services()))
	for _, example := range examples {
		t.Run(example.Name(), func(t *testing.T) {
			service, known := services()[example.Name()]
			if !known {
				t.Fatal("this example has no stand-in")
			}
			s := siteWith(t, laketest.RESTAndDisk, oneOrder())
			s.ProxyCatalog().Always(service.guard(service.routes(vending(t, "config"))))
			provider := exampleHost.ReplaceAllString(laketest.ReadFile(t, folder, example.Name(), "provider.tf"), s.Via.URI)
			warnings := laketest.NewWorkdir(t, provider+s.Registration()).With(service.env...).Apply().OK().Warnings()
			if strings.Contains(warnings, "S3 Tables does not support") != (example.Name() == "s3-tables") {
				t.Errorf("only S3 Tables is known to rule out outside files, but the warnings are:\n%s", warnings)
			}
			s.HoldsAll("orders")
		})
	}
}
