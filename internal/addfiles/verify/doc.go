// Package verify tells whether a registered file is still the one that its manifest entry was made from.
//
// It compares the entry with the file's footer on the metrics that both have. Entries come from any writer
// and any past state of the table, so it asks only whether the footer could have given this entry.
// Whether the entry is safe to query by is the question of package audit.
package verify
