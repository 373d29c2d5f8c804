package parquet

import (
	"math/big"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/column"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/format"
)

// contradictions are the ways in which a column's statistics disagree with each other, or with the schema.
// Nothing says which figure is the wrong one, so none of that column is used.
type contradictions uint8

const (
	// impossibleCount is one of values, nulls or NaNs that the rows, the schema or the bounds rule out.
	impossibleCount contradictions = 1 << iota
	// beyondType is a bound that is no value of the column's type.
	beyondType
	invertedBounds
	// twoSetsOfBounds are deprecated ones that are not the same as the present ones.
	twoSetsOfBounds
	// boundsOfNulls are those of a row group that claims to hold nothing but nulls.
	boundsOfNulls
	// hiddenNulls are those that another figure counts in a row group that claims to have none.
	hiddenNulls
)

// flaws are what engines meet, since they read the row groups' statistics themselves.
func (found contradictions) flaws() (flaws format.Flaws) {
	if found&invertedBounds != 0 {
		flaws |= format.WrongBounds
	}
	if found&twoSetsOfBounds != 0 {
		flaws |= format.SuspectBounds
	}
	if found&(boundsOfNulls|hiddenNulls) != 0 {
		flaws |= format.SuspectNullCount
	}
	return flaws
}

// contradictionsOfCounts is for a leaf outside lists, which has one value a row. Old writers give -1 for a count that they lack.
func (c *chunk) contradictionsOfCounts(leaf *storedLeaf, rows int64) contradictions {
	nulls, present := c.numbers[nullCount], c.numbers[presentCount]
	switch {
	case c.numbers[valueCount] != rows, nulls > rows, nulls < -1, nulls > 0 && leaf.alwaysPresent:
		return impossibleCount
	case c.numbers[nanCount] > 0 && !leaf.encoding.floating():
		return impossibleCount
	case nulls < 0 || present < 0 || nulls+present == rows:
		return 0
	case nulls == 0 && present < rows:
		return hiddenNulls
	}
	return impossibleCount
}

// hasOrderedBounds is false for what some writers leave in a row group of nulls: the inverted pair that they started with.
func (c *chunk) hasOrderedBounds(leaf *storedLeaf) bool {
	low, high := c.bounds[modernMin], c.bounds[modernMax]
	if high == nil {
		low, high = c.bounds[legacyMin], c.bounds[legacyMax]
	}
	return leaf.wellFormed(low) && leaf.wellFormed(high) && leaf.encoding.compare(low, high) <= 0
}

// misfits reports whether a bound is there, and is of another size than the values.
func (leaf *storedLeaf) misfits(bound []byte) bool {
	return len(bound) > 0 && leaf.width > 0 && len(bound) != leaf.width && leaf.encoding != rawBytes && leaf.encoding != noBounds
}

// limits are the least and greatest values of a type.
type limits struct{ lowest, highest column.Value }

// limitsOf is nil unless what stores the type can hold other values.
func limitsOf(t column.Type) *limits {
	const microsPerDay = 86400e6
	switch t.Kind {
	case column.Time:
		return &limits{column.LongValue(0), column.LongValue(microsPerDay)}
	case column.Decimal:
		most := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Size)), nil)
		most.Sub(most, big.NewInt(1))
		return &limits{column.DecimalValue(new(big.Int).Neg(most)), column.DecimalValue(most)}
	default:
		return nil
	}
}

// exceeds takes bounds in the leaf's Iceberg type.
func (leaf *storedLeaf) exceeds(low, high column.Value) bool {
	t := &leaf.Path.Field().Type
	return t.Compare(low, leaf.limits.lowest) < 0 || t.Compare(high, leaf.limits.highest) > 0
}

// sibling is a leaf in an optional struct, and a witness: one that is null exactly where that struct is.
type sibling struct{ leaf, witness int }

func siblingsIn(leaves []format.Leaf) (all []sibling) {
	witnesses := map[*column.Field]int{}
	for i, leaf := range leaves {
		depth := len(leaf.Path) - 1
		for depth >= 0 && leaf.Path[depth].Required {
			depth--
		}
		if !leaf.Repeated && depth >= 0 && depth < len(leaf.Path)-1 {
			witnesses[leaf.Path[depth]] = i
		}
	}
	for i, leaf := range leaves {
		for _, f := range leaf.Path {
			if witness, found := witnesses[f]; found && witness != i && !leaf.Repeated {
				all = append(all, sibling{i, witness})
			}
		}
	}
	return all
}

// compareSiblings holds the row group that was just read to this: where a struct is null, all its fields are.
func (p *parse) compareSiblings() {
	for _, s := range p.schema.siblings {
		if nulls := p.latest[s.leaf].numbers[nullCount]; nulls >= 0 && nulls < p.latest[s.witness].numbers[nullCount] {
			p.columns[s.witness].found |= impossibleCount
			p.columns[s.leaf].found |= impossibleCount
			if nulls == 0 {
				p.columns[s.leaf].found |= hiddenNulls
			}
		}
	}
}
