// Package server runs a server as a child process on loopback, which ends with this process however that ends.
package server
