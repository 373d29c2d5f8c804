// Package engines knows, as data, which query engine misreads or fails on what,
// and which writer's statistics cannot be believed.
//
// What it says of Spark and PyIceberg is what the tests in interop/ see them do.
package engines
