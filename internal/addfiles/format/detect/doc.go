// Package detect tells a file's format by its magic bytes, and has that format's package read its facts.
package detect
