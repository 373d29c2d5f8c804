package config

import (
	"errors"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zones of their own.
)

// The values of table_logs.
const (
	DeltaLog     = "delta"
	StreamingLog = "spark_streaming"
)

// ParseTableLog is for an entry of table_logs.
func ParseTableLog(text string) (string, error) { return keyword(text, DeltaLog, StreamingLog) }

// ParseZone is for source_time_zone.
func ParseZone(text string) (*time.Location, error) {
	text = strings.TrimSpace(text)
	if at, err := time.Parse("-07:00", text); err == nil {
		_, offset := at.Zone()
		return time.FixedZone(text, offset), nil
	}
	// Go takes "" for UTC, and "Local" for the zone of whichever machine runs the plan.
	zone, err := time.LoadLocation(text)
	if err != nil || text == "" || text == "Local" {
		return nil, errors.New(`write the name of a zone, such as "UTC" or "America/Los_Angeles", or an offset such as "+05:30"`)
	}
	return zone, nil
}
