package evolve

import (
	"slices"
	"strconv"
	"strings"
)

// GivenKey is the table property that has the IDs of the columns which a source declared at our last commit.
const GivenKey = "addfiles.source-columns"

// IDs are field ids, as in "1-12,15". It is a stored format.
type IDs string

// IDsOf sorts them.
func IDsOf(ids []int) IDs {
	slices.Sort(ids)
	var spans []string
	for from, to := 0, 0; from < len(ids); from = to {
		for to < len(ids) && ids[to]-ids[from] == to-from {
			to++
		}
		span := strconv.Itoa(ids[from])
		if to-from > 1 {
			span += "-" + strconv.Itoa(ids[to-1])
		}
		spans = append(spans, span)
	}
	return IDs(strings.Join(spans, ","))
}

// Has passes over what it cannot read.
func (ids IDs) Has(id int) bool {
	for span := range strings.SplitSeq(string(ids), ",") {
		first, _, _ := strings.Cut(span, "-")
		from, fromErr := strconv.Atoi(first)
		to, toErr := strconv.Atoi(strings.TrimPrefix(span, first+"-"))
		if fromErr == nil && toErr == nil && from <= id && id <= to {
			return true
		}
	}
	return false
}
