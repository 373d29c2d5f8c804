// Package deltalog writes the commits of small Delta tables, for the demo and for tests that need no real writer.
package deltalog
