package commit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/catalog"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/plan"
)

// errShapedFirst says that the table now exists or has its new columns, and that its files are still to be added.
var errShapedFirst = errors.New("the table's columns were committed first")

// change is one commit in the making.
type change struct {
	target *catalog.Table
	schema *iceberg.Schema
	// shapeOnly is set if a server might give the columns other ids, so that no manifest can be written before it has stored them.
	shapeOnly    bool
	requirements []table.Requirement
	updates      []table.Update
}

// attempt makes one try at the plan, against the table that it was made for.
func (c *Committer) attempt(ctx context.Context, current *catalog.Table) (snapshotID int64, err error) {
	var ch *change
	if current == nil {
		ch, err = c.creation(ctx)
	} else {
		ch, err = c.alteration(current)
	}
	if err != nil {
		return 0, err
	}
	if ch.shapeOnly {
		c.discard(ctx)
		return 0, c.shapeFirst(func() error {
			_, err := c.send(ctx, c.plan.Table, ch)
			return err
		})
	}
	snapshotID = c.plan.SnapshotID
	sent := assumed{schema: ch.schema, spec: c.plan.Shape.Spec.ToIceberg(), mapping: c.plan.Shape.Mapping}
	if c.plan.Additions.Len() > 0 || c.removes() || c.repairs() || c.plan.Edition.Version != "" {
		if err := c.addSnapshot(ctx, ch); err != nil {
			return 0, err
		}
		snapshotID, c.draft.assumed = c.draft.snapshotID, sent
	}
	committed, err := c.send(ctx, c.plan.Table, ch)
	if err != nil {
		c.explain(err, ch.target)
		return 0, err
	}
	c.draft = nil
	if err := cmp.Or(sent.checkAnswer(committed), checkReserved(committed, c.plan.Shape)); err != nil {
		return 0, err
	}
	return snapshotID, nil
}

// shapeFirst makes the first of two commits. The second is planned anew, for the ids that the catalog has stored.
func (c *Committer) shapeFirst(commit func() error) error {
	if c.shaped {
		return errors.New("the catalog accepted the table's columns, but does not show them")
	}
	if err := commit(); err != nil {
		return err
	}
	c.shaped = true
	return errShapedFirst
}

// send makes no commit after an interrupt, but gives one that is under way a moment to end,
// since cutting it off would leave its outcome unknown.
func (o Options) send(ctx context.Context, name string, ch *change) (table.Metadata, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	lingering, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastLook, func() { cancel(context.Cause(ctx)) }) })()
	committed, err := o.Catalog.Commit(ch.target.AsBase(lingering), name, ch.requirements, ch.updates)
	if err == nil {
		ch.target.RemoveOldMetadata(lingering, committed)
	}
	return committed, err
}

// aboutPlaces matches an answer that objects to where something lies.
var aboutPlaces = regexp.MustCompile(`(?i)\boutside\b|\b(invalid|allowed|table|table's|storage|external|base) locations?\b`)

// explain adds a remedy to an objection that names an added file, or the table's location.
func (c *Committer) explain(err error, target *catalog.Table) {
	var failure *catalog.WriteError
	if !errors.As(err, &failure) || !failure.Rejected {
		return
	}
	// The hint is a courtesy, so a failure to read the additions only leaves it out.
	outside, _ := c.plan.Additions.Find(func(a *plan.Addition) bool { return a.Copy == nil && !target.Encloses(a.Path) })
	if outside != nil && (aboutPlaces.MatchString(err.Error()) || strings.Contains(err.Error(), outside.Path)) {
		failure.Err = fmt.Errorf("%w; %s lies outside the table's location %s, which some catalogs forbid: "+
			"if this one does, copy the files below that location, or create the table where they are",
			failure.Err, outside.Path, target.Metadata().Location())
	}
}

func (c *Committer) alteration(current *catalog.Table) (*change, error) {
	base, shape := current.Metadata(), c.plan.Shape
	var head *int64
	if s := base.CurrentSnapshot(); s != nil {
		head = &s.SnapshotID
	}
	ch := &change{target: current, schema: base.CurrentSchema(), requirements: []table.Requirement{
		table.AssertTableUUID(base.TableUUID()), table.AssertRefSnapshotID(table.MainBranch, head),
		table.AssertCurrentSchemaID(base.CurrentSchema().ID), table.AssertLastAssignedFieldID(base.LastColumnID()),
		table.AssertDefaultSpecID(base.DefaultPartitionSpec()),
	}}
	if len(shape.Changes) > 0 {
		if err := ch.evolve(base, shape.Root, shape.Identifiers); err != nil {
			return nil, err
		}
	}
	ch.shapeOnly = c.Catalog.Traits().WritesMetadata && (!isNumberedPlainly(shape.Root, base.LastColumnID()) || addsBelow(shape.Changes, base.LastColumnID()))
	if ch.shapeOnly {
		return ch, nil
	}
	if shape.Repartitions {
		ch.repartition(base, shape.Spec.ToIceberg())
	}
	if shape.Mapping != base.Properties()[table.DefaultNameMappingKey] {
		ch.updates = append(ch.updates, table.NewSetPropertiesUpdate(iceberg.Properties{table.DefaultNameMappingKey: shape.Mapping}))
	}
	for _, s := range shape.Settings {
		ch.updates = append(ch.updates, table.NewSetPropertiesUpdate(iceberg.Properties{s.Key: s.Value}))
	}
	return ch, ch.declare(base, shape)
}

// evolve makes root the current schema. The snapshot names its id, and so does the update: a catalog
// that gives it another id then finds no such schema, and stores nothing.
func (ch *change) evolve(base table.Metadata, root *column.Field, identifiers []int) (err error) {
	ch.schema, err = root.ToIceberg(0, identifiers)
	if err != nil {
		return err
	}
	for _, earlier := range base.Schemas() {
		if earlier.Equals(ch.schema) {
			ch.schema = earlier
			ch.updates = append(ch.updates, table.NewSetCurrentSchemaUpdate(earlier.ID))
			return nil
		}
		ch.schema.ID = max(ch.schema.ID, earlier.ID+1)
	}
	ch.updates = append(ch.updates, catalog.AddSchema(ch.schema, base.LastColumnID()), table.NewSetCurrentSchemaUpdate(ch.schema.ID))
	return nil
}
