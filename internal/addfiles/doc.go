// Package addfiles registers the files of a lake into Iceberg tables, without
// copying them. It knows nothing of Terraform, and only puts the stages in order:
//
//	source ──┐
//	         ├─> diff ─> inspect ─> plan ─> review ─> commit
//	history ─┘                        └─> report
//
// table.go is one table's way from its source to its plan, and refusal.go its way
// out if a stage fails. pool.go takes all tables that way, and scan.go makes a dry
// run of them. apply.go commits what a review showed. revise.go turns the scan of
// a refresh into that of the plan after it.
package addfiles
