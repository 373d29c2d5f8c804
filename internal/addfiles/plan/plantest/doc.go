// Package plantest makes plans from files in memory, for the tests of plan and of the stages after it.
package plantest
