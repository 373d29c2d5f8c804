package acceptance

import (
	"os"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
)

func TestMain(m *testing.M) { laketest.Main(m) }

type (
	files  = laketest.Files
	row    = laketest.Row
	record = laketest.Record
)

var parquet, ids = laketest.Parquet, laketest.IDs

// cutOff is a file whose upload stopped before the footer's end.
func cutOff(file laketest.File) laketest.File {
	return laketest.File{Data: file.Data[:len(file.Data)-20]}
}

// pointAtCLI tells terraform-plugin-testing which program to run, so that it downloads none.
var pointAtCLI = laketest.Shared(func(t testing.TB) error {
	for name, value := range map[string]string{
		"TF_ACC_TERRAFORM_PATH":     laketest.Tool(t, laketest.CLI()),
		"TF_ACC_PROVIDER_HOST":      "terraform.local",
		"TF_ACC_PROVIDER_NAMESPACE": "addfiles",
	} {
		if err := os.Setenv(name, value); err != nil { // t.Setenv would rule out parallel tests.
			return err
		}
	}
	return nil
})
