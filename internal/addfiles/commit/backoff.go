package commit

import (
	"math"
	"time"

	"github.com/apache/iceberg-go"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/retry"
)

// retryPolicy paces the attempts at one commit, by the table's commit.retry.* properties.
func retryPolicy(properties iceberg.Properties) retry.Policy {
	millis := func(key string, otherwise int) time.Duration {
		return time.Duration(max(properties.GetInt("commit.retry."+key, otherwise), 1)) * time.Millisecond
	}
	const most = math.MaxInt32 - 1
	retries := min(max(properties.GetInt("commit.retry.num-retries", most), 0), most)
	return retry.Policy{
		First: millis("min-wait-ms", 250), Longest: millis("max-wait-ms", 10_000),
		Attempts: 1 + retries, Total: millis("total-timeout-ms", 60_000),
	}
}
