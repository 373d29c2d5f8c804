// Package inspect gets the facts of each new file: from an earlier look, from
// the cache, or by reading the file's tail. It writes nothing but the cache.
package inspect
