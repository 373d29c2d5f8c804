// Package route knows what a path says: which table it belongs to, whether it
// is litter, which Hive folders it has, and whether it betrays another table format.
package route
