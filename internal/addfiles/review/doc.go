// Package review is a scan as it was shown to people, in a form that can be saved,
// and the gate that holds a later plan to it. It is pure.
package review
