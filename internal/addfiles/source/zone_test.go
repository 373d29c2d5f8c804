package source

import (
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestATimeGetsItsZoneOrRefusesItsTable(t *testing.T) {
	losAngeles, err := time.LoadLocation("America/Los_Angeles")
	check.NoError(t, err)
	declared := &Declaration{Root: column.NewRoot(&column.Field{Name: "at", Type: column.Of(column.TimestampTz)}), Partitioning: []string{"at"}}
	for _, c := range []struct {
		value         string
		zone          *time.Location
		want, refusal string
	}{
		{value: "2024-01-15 08:00:00.5", zone: losAngeles, want: "2024-01-15T16:00:00.5Z"},
		{value: "2024-07-15 08:00:00", zone: losAngeles, want: "2024-07-15T15:00:00Z"},
		{value: "2024-03-10 03:00:00", zone: losAngeles, want: "2024-03-10T10:00:00Z"},
		{value: "2024-01-15T08:00:00Z", zone: losAngeles, want: "2024-01-15T08:00:00Z"},
		{value: "2024-01-15T08:00:00-01:00", want: "2024-01-15T08:00:00-01:00"},
		{value: "soon", want: "soon"},
		{value: "2024-01-15 08:00:00", refusal: "Set source_time_zone"},
		{value: "2024-03-10 02:30:00", zone: losAngeles, refusal: "skip or show twice"},
		{value: "2024-11-03 01:30:00", zone: losAngeles, refusal: "skip or show twice"},
	} {
		partition, refusal := declared.Partition([]*string{&c.value}, c.zone)
		if refusal != nil {
			check.Contains(t, refusal.Cause, c.refusal)
		} else {
			check.Equal(t, c.value, partition.Values()[0].Value, c.want)
		}
	}
}
