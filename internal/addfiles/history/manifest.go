package history

import "github.com/apache/iceberg-go"

// Manifest is an entry of a manifest list. All files that were read from one manifest share one pointer.
type Manifest struct{ iceberg.ManifestFile }
