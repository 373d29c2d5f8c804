package catalog

import (
	"fmt"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// Traits are the ways in which catalogs differ. Code asks for these, never for a catalog's type.
type Traits struct {
	// FoldsCase is set if names that differ only in case are one table.
	FoldsCase bool
	// FlatNamespaces is set if a namespace cannot lie in another.
	FlatNamespaces bool
	// ChoosesLocations is set if a server says where a new table goes, and so has to stage it.
	ChoosesLocations bool
	// WritesMetadata is set if a server checks a commit's requirements, writes its metadata file and deletes the old ones.
	WritesMetadata bool
	// HidesBranches is set if the catalog has branches of its own, as Nessie does. They share a table's files and
	// do not show in its metadata, so no file is known to be unused. It is learnt when the catalog is opened.
	HidesBranches bool
	// NamesAreFolders is set if a table's location follows from its name and the warehouse alone.
	NamesAreFolders bool
	// SettlesAtOnce is set if a write is over when its call returns, so that a reload shows
	// for good whether it took effect. It is never set together with UnsafeCommits.
	SettlesAtOnce bool
	// MayConflictWithItself is set if a gateway may deliver a commit twice, so that a
	// conflict does not prove that the commit failed.
	MayConflictWithItself bool
	// UnsafeCommits says why one of two commits at once may be lost, or is "".
	UnsafeCommits string
	// ForbidsOutsideFiles says that a table's files must lie below its location, or is "".
	ForbidsOutsideFiles string
}

func restTraits(a Address) Traits {
	traits := Traits{ChoosesLocations: true, WritesMetadata: true, MayConflictWithItself: true}
	if a.Properties[sigV4NameKey] == "s3tables" {
		traits.ForbidsOutsideFiles = "S3 Tables does not support files outside a table's location, though it may accept their commit. " +
			"Register only files that you copied below that location."
	}
	return traits
}

func sqlTraits(a Address) Traits { return Traits{SettlesAtOnce: a.SQLiteFile != ""} }

func metastoreTraits(Address) Traits { return Traits{FoldsCase: true, FlatNamespaces: true} }

func hadoopTraits(a Address) Traits {
	if location.IsLocal(location.Respell(a.Properties[warehouseKey], "")) {
		return Traits{NamesAreFolders: true, SettlesAtOnce: true}
	}
	return Traits{
		NamesAreFolders: true,
		UnsafeCommits: fmt.Sprintf("%s cannot commit safely: an object store has no atomic rename, so of two writers at once, one may be lost. "+
			"Make sure that nothing else writes to these tables, or use another type of catalog.", a),
	}
}
