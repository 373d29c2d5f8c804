package catalog

import (
	"cmp"
	"os"
	"slices"

	icebergglue "github.com/apache/iceberg-go/catalog/glue"
)

// IsMetastoreURI reports whether text names one Hive metastore's servers.
func IsMetastoreURI(text string) bool {
	_, err := metastoreAddresses(text)
	return err == nil
}

// SourceHint says what to do about a failed call to a Hive metastore that is a source, or is "" if the failure does not show its cause.
func (a Address) SourceHint(err error) string {
	if hint := a.Hint(err); hint != a.usualRemedy() {
		return hint
	}
	return ""
}

// SameMetastore reports whether two addresses are known to lead to one Hive metastore or Glue catalog.
// It misses another name for a host, and Glue's default catalog under its id. It does not see that two identities belong to two accounts either,
// so it takes only equal ones for the same.
func (a Address) SameMetastore(other Address) bool {
	switch {
	case a.Type != other.Type:
		return false
	case a.Type == Hive:
		ours, _ := metastoreAddresses(a.URI)
		theirs, _ := metastoreAddresses(other.URI)
		return slices.ContainsFunc(ours, func(server string) bool { return slices.Contains(theirs, server) })
	}
	return a.Type == Glue && a.glueCatalog() == other.glueCatalog()
}

// glueCatalog is what tells one Glue catalog from another.
func (a Address) glueCatalog() [3]string {
	p := a.Properties
	account := cmp.Or(p[icebergglue.CatalogIdKey], p["glue.role-arn"], p["client.assume-role.arn"], p["client.role-arn"],
		p["glue.access-key-id"], p["client.access-key-id"], p["glue.profile-name"], p["client.profile-name"])
	region := cmp.Or(p[icebergglue.Region], p["client.region"], os.Getenv("AWS_REGION"), p["s3.region"])
	return [...]string{p[icebergglue.Endpoint], region, account}
}
