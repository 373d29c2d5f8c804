// Package rig holds, in the packages below it, what the tests, the benchmark and the demo all stand on:
// a Parquet generator, a proxy, child servers and a Terraform runner.
//
// None of them imports the provider, so nothing that they report depends on the code under test. None
// imports package testing: laketest adds that.
package rig
