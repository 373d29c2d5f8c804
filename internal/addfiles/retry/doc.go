// Package retry knows how long to wait before another attempt, and when to give
// up. Which failures are worth another attempt is for its callers to say.
package retry
