package follow

import (
	"strings"
	"time"

	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/spill"
)

// Input is all that a decision depends on, apart from the Answers.
type Input struct {
	Source source.Table
	Diff   diff.Diff
	// Metadata is nil if the table does not exist.
	Metadata  table.Metadata
	Admission diff.Admission
	Scope     Scope
	Folders   location.FolderRules
	Identity  source.Identity
	// Began is when the source was first asked.
	Began time.Time

	Mode                                             Mode
	AcceptPossibleReplacement, AcceptPossiblyRetired bool
	// Repartitions is set if every file has to be added again, for another partition spec.
	Repartitions bool
	Reread       Reread
	// Expires is set if expire_snapshots_after is, or if the catalog drops old snapshots from view. Neither deletes a file,
	// and nor does any expiry delete the original of a copy, so convert_files sets it too.
	Expires bool
}

// Scope is what the arguments say about the paths that the source did not list.
type Scope struct {
	source.Fingerprint
	// Named is set for a list of files, which has no pattern to go by.
	Named bool
	// Routes reports whether a listing would give a path to the table, and Covers whether it would but for an exclusion.
	Routes, Covers func(path string) bool
	// Removes reports whether remove_files has a path. It is nil if that is empty.
	Removes func(path string) bool
}

func (in *Input) isUnwanted(path string) bool {
	return in.Scope.Removes != nil && in.Scope.Removes(path)
}

func (in *Input) isRouted(path string) bool { return !in.Scope.Named && in.Scope.Routes(path) }

func (in *Input) isCovered(path string) bool { return !in.Scope.Named && in.Scope.Covers(path) }

// GCKey is the table property that lets engines delete data files.
const GCKey = "gc.enabled"

// CollectsGarbage reports whether a table's maintenance may delete data files. It reads the property as Java does.
func CollectsGarbage(properties map[string]string) bool {
	value, set := properties[GCKey]
	return !set || strings.EqualFold(value, "true")
}

// Questions are what only storage can say.
type Questions struct {
	// Unlisted are files of the table that the source did not look for. They may be gone.
	Unlisted spill.Run[source.Stored]
	// Suspects are the files that may have changed since they were registered. Its Footers also
	// have those that may never have been registered for want of rows.
	Suspects Comparison
	// Copies are new files, each with the entry of a file that it may be a copy of.
	Copies Comparison

	survey     *survey
	lookalikes spill.Run[lookalike]
}

// Comparison asks for files to be read, and to be compared with the entries that have their paths as keys.
type Comparison struct {
	Footers spill.Run[diff.File]
	Entries spill.Run[diff.Entry]
}

// Answers are what storage said.
type Answers struct {
	Absences spill.Run[source.Absence]
	// Suspects and Copies have only the Footers about which there is something to say.
	Suspects, Copies spill.Run[Note]
}

// Note is what a file's footer showed.
type Note struct {
	Path string
	// Difference says how a file differs from its entry. Problem is set if it could not be compared.
	Difference string
	Problem    *finding.Finding
	// IsBlank is set for any other file if it has no rows, or is no data file.
	IsBlank bool
}

// Key implements spill.Record.
func (n *Note) Key() string { return n.Path }

// Transcode implements spill.Record.
func (n *Note) Transcode(c *spill.Coder) {
	spill.Text(c, &n.Path)
	spill.Text(c, &n.Difference)
	finding.Transcode(c, &n.Problem)
	c.Bool(&n.IsBlank)
}
