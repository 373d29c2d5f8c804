package audit

import (
	"fmt"
	"slices"
	"strings"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/entry"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/history"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/verify"
)

// lacksCount names a count without which an entry's bounds make engines delete too much, unless the file is known not to need it.
// Their strict evaluators take a missing count for zero, and so every row for one that the bounds enclose.
func lacksCount(m *entry.Metric, t column.Type, c *format.Column) string {
	switch {
	case m.Lower == nil && m.Upper == nil:
	case m.Nulls < 0 && c.Nulls != 0:
		return "null"
	case t.IsFloating() && m.NaNs < 0 && c.NaNs != 0:
		return "NaN"
	}
	return ""
}

// repeatsClaim reports whether an entry has a figure which the footer gives, and which cannot be believed.
func repeatsClaim(m *entry.Metric, t column.Type, c *format.Column) bool {
	if c.Claim == nil {
		return false
	}
	repeats := func(claimed, recorded column.Value, upper bool) bool {
		return c.Min == nil && claimed != nil && verify.WellFormed(t, recorded) && verify.MayBeOneValue(t, claimed, recorded, upper)
	}
	return c.Nulls < 0 && m.Nulls >= 0 && m.Nulls == c.Claim.Nulls || repeats(c.Claim.Min, m.Lower, false) || repeats(c.Claim.Max, m.Upper, true)
}

// restsOn reports whether an entry may have been made from figures of a footer's column that cannot be believed.
func (c *claim) restsOn(inFile *format.Column) bool {
	return !c.compacted && !c.fromValues && inFile.Flaws.Has(format.SetAside)
}

// harms are the columns whose metrics do harm, or may, by the kind of harm.
type harms struct{ uncounted, unreliable, misleading, julian []string }

// weigh judges one column that the file holds. It reports whether the footer's fault accounts for the contradiction, which may be "".
func (h *harms) weigh(c *claim, m *entry.Metric, path column.Path, e *evidence, leaf int, contradiction string, v *verdict) (explained bool) {
	if c.compacted {
		return false
	}
	t, inFile, read := path.Field().Type, &e.columns[leaf], e.read[leaf]
	before := len(h.uncounted) + len(h.unreliable)
	if count := lacksCount(m, t, inFile); count != "" {
		h.uncounted = append(h.uncounted, fmt.Sprintf("column %q has bounds and no %s count", path, count))
	}
	switch {
	case read == nil && c.restsOn(inFile) && repeatsClaim(m, t, inFile):
		h.unreliable = append(h.unreliable, fmt.Sprintf("those of column %q were not checked against its values", path))
	case read != nil && read.wasSetAside && contradiction != "":
		h.unreliable, explained = append(h.unreliable, fmt.Sprintf("column %q %s", path, contradiction)), true
	}
	if len(h.uncounted)+len(h.unreliable) > before || read != nil && contradiction != "" {
		v.doubted, v.harmful = append(v.doubted, leaf), append(v.harmful, leaf)
	}
	if read == nil && inFile.Flaws.Has(format.SuspectBounds|format.SuspectNullCount|format.MayBeJulian) {
		v.doubted, v.unconfirmed = append(v.doubted, leaf), true
	}
	flaws := inFile.Flaws
	if read != nil {
		flaws |= read.settled.Flaws
	}
	if flaws.Has(misleading) {
		h.misleading = append(h.misleading, fmt.Sprintf("%q", path))
	}
	if flaws.Has(format.Julian) {
		h.julian = append(h.julian, fmt.Sprintf("%q", path))
	}
	return explained
}

// misleading are the flaws that no entry can make up for.
const misleading = format.WrongBounds | format.WrongNullCount

func (h *harms) addTo(v *verdict) {
	for _, kind := range [...]struct {
		columns []string
		code    finding.Code
		cause   string
	}{
		{h.uncounted, BoundsWithoutCounts, "a DELETE can take rows of it that do not match: %s"},
		{h.unreliable, MetricsUnreliable, "its entry has figures from statistics that its writer gets wrong: %s"},
		{h.misleading, FooterMisleads, "engines can skip its rows, since they read the wrong statistics in its footer themselves: those of column %s"},
		{h.julian, FooterMisleads, "Iceberg's readers shift its dates before 1582-10-15, which its writer counted in the Julian calendar: those of column %s"},
	} {
		if len(kind.columns) > 0 {
			v.find(kind.code, kind.cause, strings.Join(finding.Abridge(kind.columns, 3), "; "))
		}
	}
}

// allowForValues is for evidence that is a footer alone. An entry that came from the values may have narrower bounds than a footer's loose ones.
func (e *evidence) allowForValues(c *claim) {
	for i := range e.columns {
		isText := e.facts.Schema.Leaves[i].Path.Field().Type.Is(column.String, column.Binary)
		if inFile := &e.columns[i]; inFile.Flaws.Has(format.LooseBounds) || c.fromValues && isText {
			inFile.Inexact = true
		}
	}
}

// tookValues reports whether a retained snapshot says that read_data had a say in the entries that it added.
func (s *shape) tookValues(snapshotID int64) bool {
	snapshot := s.snapshots[snapshotID]
	return history.IsOurs(snapshot) && snapshot.Summary.Properties[history.ReadDataKey] != ""
}

// checkPastMapping finds the columns of earlier snapshots that the name mapping has lost.
func (t *tableAudit) checkPastMapping() error {
	if t.shape.mapping == nil || t.shape.declared != nil {
		return nil
	}
	past, err := evolve.TableOf(t.Table.Metadata())
	if err != nil {
		return err
	}
	if lost := finding.Texts(past.Unmapped()); len(lost) > 0 {
		slices.Sort(lost)
		t.find("", NameMappingIncomplete, "the name mapping lacks %s, so a tag or an earlier snapshot reads null there: %s",
			finding.Plural(len(lost), "dropped column"), strings.Join(finding.Abridge(lost, 10), ", "))
	}
	return nil
}
