// Package location knows how files and folders are spelled: local paths and the
// URIs of object stores, their parents, and the key=value folders in them.
package location
