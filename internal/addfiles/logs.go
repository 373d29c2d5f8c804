package addfiles

import (
	"terraform.local/terraform-provider-iceberg/internal/addfiles/config"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/delta"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/streaming"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

// logsFor returns the readers that table_logs asks for, by the name of a log's folder.
func (e *Engine) logsFor(job Job, stores store.Opener) map[string]source.Log {
	logs := map[string]source.Log{}
	for _, format := range job.TableLogs {
		switch format {
		case config.DeltaLog:
			logs[delta.LogFolder] = delta.Log{Stores: stores, Redactor: e.redactor}
		case config.StreamingLog:
			logs[streaming.LogFolder] = streaming.Log{Stores: stores, Redactor: e.redactor}
		}
	}
	return logs
}
