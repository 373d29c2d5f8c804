// Package terraform writes configurations for the provider, and runs the real Terraform or OpenTofu on
// them, cut off from the developer's own catalogs, clouds and settings.
package terraform
