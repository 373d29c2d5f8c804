// Package laketest is what tests stand on. Its fixture is the [Site]: a lake, a catalog and a namespace,
// in which the real Terraform or OpenTofu runs the provider and PyIceberg is the outside reader. It also
// starts the real servers, and binds the packages of internal/rig to the life of a test.
//
// It never imports the provider, so nothing that it reports depends on the code under test. A package
// that uses it calls [Main] from its TestMain.
package laketest
