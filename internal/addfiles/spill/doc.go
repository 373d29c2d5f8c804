// Package spill keeps per-file records in sorted runs, which stay in memory while
// there is room and overflow to temporary files after that.
//
// A Run is a value: it never changes, any number of goroutines may read it, and
// it stays readable for as long as anything refers to it. A stage reads runs from
// start to end and writes new ones, so its memory does not grow with its input.
package spill
