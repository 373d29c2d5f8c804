//go:build unix

package faulttest

import (
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
	"terraform.local/terraform-provider-iceberg/internal/rig/terraform"
)

// stopAt applies, and signals Terraform and the provider when a call arrives, as a terminal or a CI runner does.
// The call is never answered, so a process that waited for it would hang the test.
func stopAt(t *testing.T, w *laketest.Workdir, p *laketest.Proxy, match proxy.Match, lands bool, signal syscall.Signal) {
	t.Helper()
	reached := make(chan struct{})
	fault := proxy.Meanwhile(sync.OnceFunc(func() { close(reached) }), proxy.Hang)
	if lands {
		fault = proxy.Landed(fault)
	}
	p.Inject(match, proxy.Always, fault)

	apply := w.Command(t.Context(), "apply", "-auto-approve", "-no-color")
	apply.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	check.NoError(t, apply.Start())
	ended := make(chan error, 1)
	go func() { ended <- apply.Wait() }()
	select {
	case <-reached:
	case err := <-ended:
		t.Fatalf("the apply ended before the call came: %v", err)
	}
	check.NoError(t, syscall.Kill(-apply.Process.Pid, signal))
	<-ended
}

// moment is a call at which an apply is stopped.
type moment struct {
	name           string
	match          proxy.Match
	storage, lands bool
}

func TestAStoppedApplyLeavesWholeTablesAndTheNextFinishes(t *testing.T) {
	t.Parallel()
	for _, at := range []moment{
		{name: "reading a footer", match: proxy.FooterReads.On("a/2"), storage: true},
		{name: "writing a manifest", match: proxy.MetadataWrites.On("-m0.avro"), storage: true, lands: true},
		{name: "before a commit lands", match: proxy.Commits.On("/a")},
		{name: "after a commit landed", match: proxy.Commits.On("/a"), lands: true},
	} {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
			for _, hasState := range []bool{true, false} {
				t.Run(fmt.Sprintf("%s, %s, with state %t", at.name, signal, hasState), func(t *testing.T) { stopAndFinish(t, at, signal, hasState) })
			}
		}
	}
}

func stopAndFinish(t *testing.T, at moment, signal syscall.Signal, hasState bool) {
	t.Parallel()
	c := open(t, laketest.RESTAndS3)
	c.impatient(3600)
	c.PutRows("a/1")
	w := c.Workdir()
	if hasState {
		w.Apply().OK()
	} else {
		c.register()
	}
	c.PutRows("a/2", "a/3", "b/1", "b/2")
	p := c.catalog
	if at.storage {
		p = c.storage
	}
	stopAt(t, w, p, at.match, at.lands, signal)
	c.heal()

	counts := map[string]int{"a": 1}
	if at.lands && !at.storage {
		counts["a"] = 3
	}
	c.Holds("a", c.PathsOf("a")[:counts["a"]]...)
	if c.Describe("b") != nil {
		counts["b"] = len(c.Holds("b", "b/1", "b/2").Files)
	}
	if signal == syscall.SIGINT && hasState {
		state := w.State(laketest.Address).Tables
		for _, name := range []string{"a", "b"} {
			check.Equal(t, "the files of "+name+" in the state", state[c.Table(name)].Files, counts[name])
		}
	}
	if !hasState && w.Has(terraform.StateFile) && signal == syscall.SIGKILL {
		w.LoseState()
	}
	check.Equal(t, "whether the next apply replaces the resource", strings.Contains(w.Apply().OK().Stdout, `"action":"replace"`), false)
	c.HoldsAll("a", "b")
}
