// Package catalogtest holds what every catalog must do, as one suite that the
// real catalogs and the one in memory pass alike.
package catalogtest
