// Package route knows what a path says: which table it belongs to, whether it is
// litter, whether it belongs to another table format, and which folders are routed alike.
package route
