// Package proxy stands before a real catalog or object store. It counts, delays, spoils or answers the
// calls that it is told to, and so can also make that server behave like another.
package proxy
