// Package storetest holds what every store.Store must do, as one suite that the
// real stores and the one in memory pass alike.
package storetest
