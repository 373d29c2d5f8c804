// Package checkout finds the repository that this program was built from, and the tools that it installs.
package checkout
