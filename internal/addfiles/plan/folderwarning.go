package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/diff"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/inspect"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/location"
)

// folderDoubts is what the folders of the added files may not mean as they are read.
type folderDoubts struct {
	// directory is that of the latest file.
	directory string
	// nullAsText has the first file of each field whose NULL folder stays text.
	nullAsText map[string]string
	// hasUncounted is set if a key=value folder gives no value, and mayMerge if one gives a value that has other spellings.
	hasUncounted, mayMerge bool
}

func (p *planner) noteFolders(d *folderDoubts, a *Addition) {
	directory := location.Folder(a.Path)
	if rules := p.folders.rules; p.Options.IsDeclared() || rules.Placeholders == nil && (rules.Ignored || !strings.Contains(directory, "=")) {
		return
	}
	hive, spec := p.folders.of(&a.File).hive, p.shape.Spec
	// One folder's NULL may be null in one file and text in the next.
	if directory == d.directory && !slices.ContainsFunc(hive, location.HiveFolder.MayBeNull) {
		return
	}
	d.directory = directory
	d.hasUncounted = d.hasUncounted || !p.folders.rules.Ignored && len(location.HiveFolders(directory)) > len(a.Partition.Values())
	for _, h := range hive {
		i := spec.FieldOf(h.Key)
		if i < 0 || a.Tuple[i] == nil {
			continue
		}
		f := &spec.Fields[i]
		d.mayMerge = d.mayMerge || hasSpellings(f)
		if h.MayBeNull() && d.nullAsText[h.Key] == "" {
			d.nullAsText[h.Key] = a.Path
		}
	}
}

func hasSpellings(f *entry.PartitionField) bool {
	return !f.Type().Is(column.String, column.Binary, column.Fixed, column.Date)
}

func (p *planner) warnOfFolders(d *folderDoubts, columns map[string]bool) error {
	if p.Options.IsDeclared() {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(d.nullAsText)) {
		cure := finding.Set("null_partition_values", append(slices.Clone(p.Options.NullPartitionValues), location.NullWord))
		p.heed(finding.Warn(finding.NullFolderIsText, "the folder %s=%s is read as the text %[2]q (first: %s). If it stands for null, as it does where DuckDB wrote it, "+
			"set this before you apply: %s", key, location.NullWord, d.nullAsText[key], cure).CuredIf("it stands for null", cure))
	}
	p.warnOfUnusedKeys(columns)
	p.warnOfPlainFolders()
	p.warnOfMixedTypes(columns)
	if len(columns) > 0 {
		for _, key := range slices.Sorted(maps.Keys(p.placer.overruled)) {
			p.warn(finding.PlaceholderOverruled, "the placeholder {%s} and the column of that name disagree (first: %s), so the column gives the partition; "+
				"if they mean different things, rename the placeholder", key, p.placer.overruled[key])
		}
	}
	if d.mayMerge && p.folders.hasOddValues {
		if err := p.warnOfMergedValues(); err != nil {
			return err
		}
	}
	if d.hasUncounted {
		return p.warnOfUncounted(columns)
	}
	return nil
}

// warnOfUnusedKeys has a warning for each of the first such keys, and one that says that there are more.
func (p *planner) warnOfUnusedKeys(columns map[string]bool) {
	warned := 0
	for _, key := range slices.Sorted(maps.Keys(p.folders.keys)) {
		if len(columns) == 0 || location.HasKey(columns, key) || p.shape.Spec.FieldOf(key) >= 0 {
			continue
		}
		if warned == reasonsPerLine {
			p.warn(finding.FolderKeyUnused, "more folder keys, from %q on, are neither partition fields nor columns of the files", key)
			return
		}
		warned++
		p.warn(finding.FolderKeyUnused, "the folder key %q is neither a partition field nor a column of the files, so its values cannot be queried", key)
	}
}

// typesLine is the argument as it stands, with these keys set to a type.
func (p *planner) typesLine(t column.Kind, keys ...string) string {
	types := map[string]column.Type{}
	maps.Copy(types, p.Options.FolderColumnTypes)
	for _, key := range keys {
		maps.DeleteFunc(types, func(known string, _ column.Type) bool { return strings.EqualFold(known, key) })
		types[key] = column.Of(t)
	}
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(types)) {
		pairs = append(pairs, fmt.Sprintf("%s = %q", finding.Key(key), types[key]))
	}
	return "partition_column_types = { " + strings.Join(pairs, ", ") + " }"
}

// isNewFolderColumn reports whether partition_column_types still decides a field's type. columns are those of the added files.
func (p *planner) isNewFolderColumn(f *entry.PartitionField, columns map[string]bool) bool {
	return f.IsIdentity() && !columns[f.Column] && (p.existing == nil || p.existing.Root.FindID(f.SourceID) == nil)
}

// warnOfMixedTypes is for month=01 beside day=10, which make a string and a long.
func (p *planner) warnOfMixedTypes(columns map[string]bool) {
	var padded, numbers []string
	for i := range p.shape.Spec.Fields {
		f := &p.shape.Spec.Fields[i]
		if !p.isNewFolderColumn(f, columns) {
			continue
		}
		_, isChosen := p.Options.chosenType(f.Column)
		switch {
		case f.Type().Is(column.Int, column.Long):
			numbers = append(numbers, f.Column)
		case !isChosen && p.folderKinds(f.Column)&^integerValue == paddedValue:
			padded = append(padded, f.Column)
		}
	}
	if padded != nil && numbers != nil {
		p.warn(finding.FolderTypesMixed, "the folder keys %s become text, since some of their values have leading zeros, while %s become numbers. "+
			"A column's type is for good, so choose before you apply. For numbers: %s. To keep the zeros: %s",
			list(padded), list(numbers), p.typesLine(column.Long, padded...), p.typesLine(column.String, padded...))
	}
}

// warnOfMergedValues finds two folders of the table's files that are spelled differently and give one value, where one is new.
func (p *planner) warnOfMergedValues() error {
	type value struct {
		field int
		bytes string
	}
	type spelling struct {
		text  string
		isNew bool
	}
	var (
		spec, first, warned = p.shape.Spec, map[value]spelling{}, map[int]bool{}
		latest              *folder
		wasNew              bool
	)
	return p.Files.Each(func(f *inspect.File) error {
		folder, isNew := p.folders.of(f), f.State == diff.New
		if folder == latest && isNew == wasNew {
			return nil
		}
		latest, wasNew = folder, isNew
		values := spec.ReadFolders(folder.hive)
		for i := range spec.Fields {
			v, _ := values.Given(i)
			if v == nil || values.Problem != nil || warned[i] || !hasSpellings(&spec.Fields[i]) {
				continue
			}
			text := values.From(i).Value
			known, seen := first[value{i, string(v)}]
			if !seen || known.text == text {
				first[value{i, string(v)}] = spelling{text, isNew || known.isNew}
			} else if isNew || known.isNew {
				warned[i] = true
				p.warnOfMerge(&spec.Fields[i], known.text, text, v)
			}
		}
		return nil
	})
}

func (p *planner) warnOfMerge(f *entry.PartitionField, one, other string, v column.Value) {
	remedy := "If they mean different things, exclude one, or register the files into a new table with: "
	if p.existing == nil {
		remedy = "If they mean different things, and no file has the column, set this before you apply: "
	}
	p.warn(finding.FolderValuesMerge, "the folders %[1]s=%[2]s and %[1]s=%[3]s both become the value %s, and so one partition. %s%s",
		f.Name, one, other, f.Describe(v), remedy, p.typesLine(column.String, f.Column))
}

// warnOfNullPartitions is for a placeholder that has left the pattern: nothing else then shows that paths once gave the column.
func (p *planner) warnOfNullPartitions(added []*format.Schema) {
	for _, f := range p.shape.Spec.Fields {
		isAskedFor := slices.ContainsFunc(p.Options.PartitionFields, func(t entry.Term) bool { return t.IsIdentity() && t.Column == f.Column })
		if len(added) > 0 && isAskedFor && !p.Options.followsPartitioning && f.IsIdentity() && f.Source.InitialDefault == nil && !location.HasKey(p.folders.keys, f.Name) &&
			!slices.ContainsFunc(added, func(s *format.Schema) bool { return p.placer.final.Locate(s, f.Column) != nil }) {
			p.warn(finding.BadConfiguration, "no new file has the partition column %q, and no folder or placeholder gives it, so it is null in all their rows. "+
				"If their paths have its value, put {%[1]s} in path_pattern before you apply", f.Column)
		}
	}
}
