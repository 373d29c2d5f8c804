// Package check is the one set of assertions on values and texts. Only NoError ends a test; after the
// others it goes on, to show all that is wrong.
package check
