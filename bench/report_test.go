package main

import (
	"fmt"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/bench/meter"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

func TestOnlyAMissedTargetIsAnError(t *testing.T) {
	atMost("the peak", 1, 1)
	atLeast("the lead", 5, 6)
	check.Equal(t, "the errors", fmt.Sprint(takeMisses("local"), takeMisses("s3")), "[local missed a target: the lead is 5; the target is at least 6] []")
}

func TestALeadComesWithItsSpread(t *testing.T) {
	runs := func(files int, seconds ...int) *series {
		s := &series{files: files}
		for _, n := range seconds {
			s.samples = append(s.samples, sample{Usage: meter.Usage{Wall: time.Duration(n) * time.Second}})
		}
		return s
	}
	check.Equal(t, "the lead", runs(20, 4, 1, 2).leadOver(runs(10, 6, 5, 4)), "5 (2-12)")
}
