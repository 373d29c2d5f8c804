package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/evolve"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/finding"
)

// Promise is what a reviewed plan said would happen to a table, apart from which
// files it takes. A later plan may be carried out in its place if it keeps the promise.
type Promise struct {
	// UUID is the table's, or "" if it was to be created.
	UUID string `json:"uuid,omitempty"`
	// Layout is the format version and partitioning of a table to be created or partitioned anew.
	Layout string `json:"layout,omitempty"`
	// Location is that of a table to be created, unless the catalog was to choose it.
	Location string `json:"location,omitempty"`
	// Effects are the sorted hashes of the changes to schema and properties that were shown.
	Effects []uint32 `json:"effects,omitempty"`
	// Expires is set if old snapshots were to expire.
	Expires bool `json:"expires,omitempty"`
	// Repairs is the number of entries and manifests that were to be put right.
	Repairs int `json:"repairs,omitempty"`
	// Copies is the number of files that were to be copied.
	Copies int64 `json:"copies,omitempty"`
}

// Promise describes a plan that has work.
func (p *Plan) Promise() Promise {
	promise := Promise{Effects: p.effects(), Expires: p.Expires, Repairs: p.Repairs.All.Len(), Copies: p.Copied.Files}
	if p.Base != nil {
		promise.UUID = p.Base.TableUUID().String()
	}
	if p.Creates() {
		promise.Location = p.Evidence.Site.Shown
	}
	if p.Creates() || p.Commits() && p.Shape.Repartitions {
		promise.Layout = p.Shape.layout()
	}
	return promise
}

func (s *Shape) layout() string {
	return finding.Plain(fmt.Sprintf("format version %d and partition fields %s", s.FormatVersion, list(s.Spec.Terms())))
}

// changes treats the columns of a new table as added.
func (p *Plan) changes() []evolve.Change {
	if !p.Commits() {
		return nil
	}
	if p.Base != nil {
		return p.Shape.Changes
	}
	var added []evolve.Change
	for _, c := range p.Shape.Root.Children {
		added = append(added, evolve.Change{Action: evolve.Add, Path: column.Path{c}})
	}
	return added
}

func (p *Plan) effects() []uint32 {
	var all []uint32
	for _, c := range p.changes() {
		all = append(all, effectsOf(c)...)
	}
	for _, s := range p.settings() {
		all = append(all, s.effect())
	}
	slices.Sort(all)
	return all
}

// effectsOf names the state that a change leads to, so that adding a column as
// long also covers promoting it to long after someone else added it as int.
func effectsOf(c evolve.Change) []uint32 {
	hash := func(parts ...string) uint32 { return uint32(xxh3.HashString(strings.Join(parts, "\x00"))) }
	if c.Action == evolve.Relax {
		return []uint32{hash(c.Path.String(), "optional")}
	}
	if c.Action == evolve.Unite {
		return []uint32{hash(c.Path.String(), "also", c.FormerName)}
	}
	if c.Action >= evolve.Drop {
		return []uint32{hash(c.Action.String(), c.String())}
	}
	effects := []uint32{hash(c.Path.String(), c.Path.Field().Type.String())}
	for below := range c.Path.Field().Walk() {
		effects = append(effects, hash(c.Path.String()+"."+below.String(), below.Field().Type.String()))
	}
	return effects
}

// CheckKeptBy says how a later plan for the reviewed files departs from the promise, if it does.
func (promise Promise) CheckKeptBy(p *Plan) error {
	switch site := p.Evidence.Site; {
	case p.Status == StatusRefused:
		return errors.New("it would now be refused: " + p.Reason)
	case promise.UUID != "" && p.Base == nil:
		return errors.New("it has been dropped")
	case promise.UUID != "" && p.Base.TableUUID().String() != promise.UUID:
		return errors.New("it has been dropped and created anew")
	case !p.Commits():
		return nil
	// Where someone else has created the table meanwhile, its location matters only if the user chose one.
	case promise.Location != "" && (p.Base == nil || site.Wanted != "") && !SameFolder(promise.Location, site.Shown):
		return fmt.Errorf("it was to be created at %s, but its location is now %s", promise.Location, cmp.Or(site.Shown, "the catalog's choice"))
	case p.Repairs.All.Len() > promise.Repairs:
		return errors.New("it now needs a repair of its metrics that the plan did not show")
	case p.Copied.Files > promise.Copies:
		return errors.New("it now needs copies of files that the plan did not show")
	case promise.Layout == "" && p.Shape.Repartitions:
		return errors.New("it would now be partitioned anew")
	case promise.Layout != "" && p.Shape.layout() != promise.Layout:
		return fmt.Errorf("it was to be created with %s, but now has %s", promise.Layout, p.Shape.layout())
	}
	for _, c := range p.changes() {
		for _, effect := range effectsOf(c) {
			if _, shown := slices.BinarySearch(promise.Effects, effect); !shown {
				return fmt.Errorf("it now needs a change that the plan did not show: %s", c)
			}
		}
	}
	for _, s := range p.settings() {
		if _, shown := slices.BinarySearch(promise.Effects, s.effect()); !shown && p.Base != nil {
			return fmt.Errorf("it now needs a change that the plan did not show: %s", s)
		}
	}
	return nil
}
