package delta

import (
	"math"
	"slices"
	"strings"
)

const highestReaderVersion = 3

// followedFeatures are the reader features that change nothing here, or that an Iceberg table can follow.
// Whether it can hold a variant, or a widened column's older files, is for the plan to say.
var followedFeatures = []string{
	"columnMapping", "deletionVectors", "timestampNtz", "v2Checkpoint", "vacuumProtocolCheck", "typeWidening", "typeWidening-preview",
	"variantType", "variantType-preview", "variantShredding", "variantShredding-preview",
}

var catalogFeatures = []string{"catalogManaged", "catalogOwned-preview"}

// coordinatorKeys name the service that holds a table's newest commits, in the forerunners of catalogManaged. Those are writer features.
var coordinatorKeys = []string{"delta.coordinatedCommits.commitCoordinator-preview", "delta.managedCommit.commitOwner-preview"}

// checkFeatures refuses a table that a reader may only read if it knows more than we do.
func checkFeatures(p *protocol, m *metadata) error {
	if slices.ContainsFunc(catalogFeatures, func(feature string) bool { return slices.Contains(p.ReaderFeatures, feature) }) ||
		slices.ContainsFunc(coordinatorKeys, func(key string) bool { return m.Configuration[key] != "" }) {
		return refuse(topicFeature, "it is a catalog-managed Delta table: only its catalog knows the newest commits, so its log may list rows that are deleted. "+
			"Read it through that catalog, or copy it to a table that is managed by its folder")
	}
	if p.MinReaderVersion < 1 || p.MinReaderVersion > highestReaderVersion {
		return refuse(topicFeature, "its Delta log needs reader version %d, and this release knows versions 1 to %d. Upgrade the provider, or exclude the table",
			p.MinReaderVersion, highestReaderVersion)
	}
	for _, feature := range p.ReaderFeatures {
		if !slices.Contains(followedFeatures, feature) {
			return refuse(topicFeature, "its Delta log needs the reader feature %.100q, which this release does not know. "+
				"Drop it with ALTER TABLE DROP FEATURE, or exclude the table", feature)
		}
	}
	if provider := m.Format.Provider; provider != "" && !strings.EqualFold(provider, "parquet") {
		return refuse(topicFeature, "its Delta log says that its files are %.100q, and only Parquet is defined. Exclude the table", provider)
	}
	return nil
}

func (p *protocol) allowsMapping() bool {
	return p.MinReaderVersion == 2 || slices.Contains(p.ReaderFeatures, "columnMapping")
}

// stampedFrom is the first version with an in-commit timestamp. It is beyond all if those are off.
func (s *snapshot) stampedFrom() int64 {
	settings := s.metadata.Configuration
	isSupported := slices.Contains(s.protocol.WriterFeatures, "inCommitTimestamp")
	if !isSupported || !strings.EqualFold(settings["delta.enableInCommitTimestamps"], "true") {
		return math.MaxInt64
	}
	// A table that has had them from the start names no version.
	version, _ := parseVersion(settings["delta.inCommitTimestampEnablementVersion"])
	return version
}
