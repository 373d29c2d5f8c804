// Package spilltest turns slices into runs and back, for the tests of the stages.
package spilltest
