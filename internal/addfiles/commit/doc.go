// Package commit carries out one table's plan as one atomic commit. It is the
// only package that writes to a catalog or a warehouse, and it decides nothing:
// when the table has moved, it says so, and its caller brings a new plan.
package commit
