// Package provider is Terraform's side of the product: schemas, the resource's
// lifecycle, the saved scan and diagnostics. It only translates, to and from package addfiles and its config.
package provider
