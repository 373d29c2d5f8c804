// terraform-provider-iceberg registers existing data files into Apache Iceberg tables, without copying them.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	_ "terraform.local/terraform-provider-iceberg/internal/pacing" // Paces the garbage collector.
	"terraform.local/terraform-provider-iceberg/internal/provider"
)

// version is set by the linker.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "run so that a debugger can attach")
	flag.Parse()

	// `terraform apply` tells no provider of a Ctrl-C while it plans, but the terminal signals this process too.
	interrupted, _ := signal.NotifyContext(context.Background(), os.Interrupt)

	var options []tf6server.ServeOpt
	if *debug {
		options = append(options, tf6server.WithManagedDebug())
	}
	if err := tf6server.Serve(provider.Address, provider.NewServer(interrupted, version), options...); err != nil {
		log.Fatal(err)
	}
}
