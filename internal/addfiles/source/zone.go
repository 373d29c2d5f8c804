package source

import (
	"strings"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

const zoneTopic = "Partition values are times in an unknown zone"

// inUTC gives a time its zone. Text that is no time stays as it is, for the plan to reject.
func inUTC(name, text string, zone *time.Location) (string, *finding.Finding) {
	wall, isTime := column.ParseInstant(text)
	if !isTime || strings.ContainsAny(text[len(time.DateOnly):], "Z+-") {
		return text, nil
	}
	if zone == nil {
		return "", finding.New(finding.TableRefused, "its partition column %q has the value %q, and the source does not say in which time zone. "+
			`Set source_time_zone to the zone of the session that wrote it, such as "UTC" or "America/Los_Angeles"`, name, text).About(zoneTopic)
	}
	instants := instantsAt(wall, zone)
	if len(instants) != 1 {
		return "", finding.New(finding.TableRefused, "its partition column %q has the value %q, which clocks in %s skip or show twice, so it names no one instant. "+
			"Check source_time_zone, or rewrite that partition in a session that uses UTC", name, text, zone).About(zoneTopic)
	}
	return instants[0].Format(time.RFC3339Nano), nil
}

// instantsAt returns, in UTC, each instant at which the clocks of a zone show what wall shows in UTC.
func instantsAt(wall time.Time, zone *time.Location) (instants []time.Time) {
	const day = 24 * time.Hour
	for _, near := range []time.Time{wall.Add(-day), wall.Add(day)} {
		_, offset := near.In(zone).Zone()
		at := wall.Add(-time.Duration(offset) * time.Second)
		if _, actual := at.In(zone).Zone(); actual == offset && (instants == nil || !instants[0].Equal(at)) {
			instants = append(instants, at)
		}
	}
	return instants
}
