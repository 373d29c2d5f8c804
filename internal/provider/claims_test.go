package provider

import (
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestResourcesWithOneTemplateGetTitlesOfTheirOwn(t *testing.T) {
	var s session
	var labels []string
	for _, args := range [][2]string{{"db.t", "a"}, {"db.t", "b"}, {"db.t", "a"}, {"db.u", "b"}} {
		labels = append(labels, s.label(&config.Arguments{Table: args[0], PathPattern: &args[1]}))
	}
	check.Equal(t, "the labels", labels, []string{"db.t", "db.t, #2", "db.t", "db.u"})
}
