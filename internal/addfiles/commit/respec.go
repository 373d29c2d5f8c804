package commit

import (
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

// repartition makes spec the default. It must follow any change to the schema, whose new columns the spec may name.
func (ch *change) repartition(base table.Metadata, spec iceberg.PartitionSpec) {
	ch.spec = &spec
	if base.PartitionSpecByID(spec.ID()) != nil {
		ch.updates = append(ch.updates, table.NewSetDefaultSpecUpdate(spec.ID()))
		return
	}
	if last := base.LastPartitionSpecID(); last != nil {
		ch.requirements = append(ch.requirements, table.AssertLastAssignedPartitionID(*last))
	}
	const initial = false
	ch.updates = append(ch.updates, table.NewAddPartitionSpecUpdate(&spec, initial), table.NewSetDefaultSpecUpdate(lastAdded))
}

// storedSpec reports whether a new default spec has the id that the manifests name. The catalog has the last word on that id.
func (ch *change) storedSpec(committed table.Metadata) bool {
	return ch.spec == nil || committed.PartitionSpec().Equals(*ch.spec)
}
