package metastore

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/source"
)

const hiveNull = "__HIVE_DEFAULT_PARTITION__"

// anyName is that of a file which a glob matches only if it matches every file of the folder.
const anyName = "\x00\x00\x00\x00\x00\x00\x00\x00"

// layout is the folders that hold a table's files. It does not change once the table has been listed.
type layout struct {
	// excludes is route.Router.Excludes.
	excludes func(path, below string) bool
	declared *source.Declaration
	zone     *time.Location
	// root is the table's own folder, or "" if that lies in storage that cannot be read.
	root string
	// parts has each partition by its folder. An unpartitioned table has one, which is root.
	parts map[string]part
	// byFolders is set if any key=value folders below root are a partition, and parts is empty.
	byFolders bool
	// leftOut has the folder of each partition in exclude, and its relative form.
	leftOut [][2]string
}

// part is one partition.
type part struct {
	// name is as in "day=1/hour=2".
	name   string
	values source.Partition
}

// embeddedKeys are those that old Hadoop took from a location, as in s3n://key:secret@bucket/.
var embeddedKeys = regexp.MustCompile(`://[^/@]*:[^@]*@`)

// shown is a metastore's location for a message.
func shown(stored string) string { return embeddedKeys.ReplaceAllString(stored, "://...@") }

// folderOf spells a metastore's location as the stores do. Hadoop stores its paths decoded, so nothing is decoded here.
func folderOf(stored, like string) (string, error) {
	stored = strings.TrimRight(stored, "/")
	if !location.IsAbsolute(stored) {
		return "", errors.New("it is no absolute location")
	}
	if embeddedKeys.MatchString(stored) {
		return "", errors.New("it holds credentials, which would go into the table")
	}
	folder, err := location.Absolute(stored+"/", "")
	return location.Respell(folder, like), err
}

const (
	locationTopic  = "A location of the source table cannot be used"
	partitionTopic = "The partitions of the source table overlap"
)

// addPartitions takes those that the metastore has for a table.
func (l *layout) addPartitions(t *Table, partitions []Partition) *finding.Finding {
	// In order, so that the reason does not depend on the order of the answers.
	slices.SortFunc(partitions, func(a, b Partition) int {
		return cmp.Or(slices.Compare(a.Values, b.Values), cmp.Compare(a.Location, b.Location))
	})
	for i := range partitions {
		if refusal := l.addPartition(t, &partitions[i]); refusal != nil {
			return refusal
		}
	}
	folders := slices.Sorted(maps.Keys(l.parts))
	for i := 1; i < len(folders); i++ {
		if outer, inner := folders[i-1], folders[i]; strings.HasPrefix(inner, outer) {
			return refuse(partitionTopic, "has the partition %s at %s, inside the folder of its partition %s, and engines disagree on whose those files are. "+
				"Drop or move one of the two", l.parts[inner].name, inner, l.parts[outer].name)
		}
	}
	return nil
}

func (l *layout) addPartition(t *Table, p *Partition) *finding.Finding {
	keys := l.declared.Partitioning
	if len(p.Values) != len(keys) {
		return refuse(partitionTopic, "has a partition with the values %q for the keys %q. Drop it, or add it anew", p.Values, keys)
	}
	levels := make([]string, len(keys))
	for i, key := range keys {
		levels[i] = key + "=" + p.Values[i]
	}
	name := strings.Join(levels, "/")
	folder, err := folderOf(p.Location, l.root)
	if err != nil {
		return refuse(locationTopic, "has the partition %s at %q: %v. Set its location in the metastore, or drop it", name, shown(p.Location), err)
	}
	if below := l.below(folder, folder, name); l.excludes(folder+anyName, below+anyName) {
		l.leftOut = append(l.leftOut, [2]string{folder, below})
		return nil
	}
	if other, taken := l.parts[folder]; taken {
		return refuse(partitionTopic, "has the partitions %s and %s both at %s, and an Iceberg table can hold a file only once. Drop or move one of the two", other.name, name, folder)
	}
	if refusal := t.checkPartition(p); refusal != nil {
		refusal.Cause = finding.Plain("has the partition "+name+", which ") + refusal.Cause
		return refusal
	}
	values, refusal := l.pack(p.Values)
	l.parts[folder] = part{name: name, values: values}
	return refusal
}

// checkPartition holds a partition to its own format, which need not be its table's. Spark reads all of a datasource table alike.
func (t *Table) checkPartition(p *Partition) *finding.Finding {
	switch {
	case t.provider() != "":
		return nil
	case p.namesFormat():
		return cmp.Or(p.checkFormat(""), p.checkReading())
	}
	return cmp.Or(t.checkOwnFormat(), p.checkReading())
}

func (t *Table) checkOwnFormat() *finding.Finding {
	if t.provider() != "" {
		return nil
	}
	return t.checkFormat(t.Parameters.Get("classification"))
}

func (l *layout) pack(texts []string) (source.Partition, *finding.Finding) {
	values := make([]*string, len(texts))
	for i := range texts {
		if texts[i] != hiveNull {
			values[i] = &texts[i]
		}
	}
	packed, refusal := l.declared.Partition(values, l.zone)
	if refusal != nil {
		refusal.Cause = "cannot be read: " + refusal.Cause
	}
	return packed, refusal
}

func (l *layout) isInRoot(path string) bool { return l.root != "" && strings.HasPrefix(path, l.root) }

// below is the part of a path to which a relative entry of exclude applies. A partition that lies elsewhere counts as if it lay in its usual place.
func (l *layout) below(path, folder, name string) string {
	if l.isInRoot(path) {
		return path[len(l.root):]
	}
	return name + "/" + path[len(folder):]
}
