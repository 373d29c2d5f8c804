package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"terraform.local/terraform-provider-iceberg/bench/lake"
	"terraform.local/terraform-provider-iceberg/bench/meter"
	"terraform.local/terraform-provider-iceberg/bench/objectstore"
	"terraform.local/terraform-provider-iceberg/internal/rig/checkout"
)

// A peer is a program that stays up over all its runs, so that its start-up is not counted.
//
// Its environment has BENCH_CATALOG (a SQLite file), BENCH_WAREHOUSE, BENCH_READS (how many footers to
// read at once) and, for S3, the AWS variables. It takes requests on standard input, a line each with tabs
// between the words, and answers each with "done NUMBER":
//
//	add NAMESPACE FOLDER...   create a table for each folder and add its files; the floor answers with the rows
//	plan TABLE FILTER         load a table and plan a query, answering with the number of files to read
type peer struct {
	name      string
	local, s3 share
}

// A share is how many tables a peer gets, and the reads at once with which it was fastest on two cores.
type share struct{ tables, reads int }

var peers = []peer{
	{"floor", share{100, 4}, share{20, 128}},
	{"iceberg-go", share{40, 8}, share{4, 128}},
	{"pyiceberg", share{6, 2}, share{2, 64}},
	{"spark", share{4, 4}, share{2, 128}},
	{"beam", share{2, 20}, share{2, 160}},
}

// A session is a running peer.
type session struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Scanner
	log      bytes.Buffer
}

func (p peer) start(ctx context.Context, at site, reads int) (*session, error) {
	printed, err := checkout.Output(ctx, "bench/peers/command", p.name)
	if err != nil {
		return nil, err
	}
	command := strings.Split(printed, "\n")
	s := &session{cmd: meter.Lead(at.Program(ctx, command[0], command[1:]...))}
	s.cmd.Stderr = &s.log
	s.cmd.Env = append(s.cmd.Env, "BENCH_CATALOG="+at.catalog.Database(), "BENCH_WAREHOUSE="+at.catalog.Warehouse,
		"BENCH_READS="+cmp.Or(os.Getenv("BENCH_READS"), strconv.Itoa(reads)))
	if s.requests, err = s.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	answers, err := s.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.answers = bufio.NewScanner(answers)
	return s, s.cmd.Start()
}

// ask measures one request.
func (s *session) ask(words ...string) (run sample, answer int64, err error) {
	run.Usage, err = meter.During(s.cmd, func() error {
		if _, err := fmt.Fprintln(s.requests, strings.Join(words, "\t")); err != nil {
			return err
		}
		for s.answers.Scan() {
			if _, err := fmt.Sscanf(s.answers.Text(), "done %d", &answer); err == nil {
				return nil
			}
		}
		return io.ErrUnexpectedEOF
	})
	if err != nil {
		s.stop()
		err = fmt.Errorf("%s: %w\n%s", s.cmd, err, s.log.Bytes()[:min(s.log.Len(), 8000)])
	}
	return run, answer, err
}

func (s *session) stop() {
	if s.cmd.ProcessState == nil {
		_, _ = s.cmd.Cancel(), s.cmd.Wait() // Both only tell of the kill.
	}
}

// runPeers measures each chosen peer on its share of the lake.
func (b *bench) runPeers(ctx context.Context, store *objectstore.Store, from lake.Lake) (results []*series, err error) {
	for _, p := range peers {
		if !slices.Contains(b.peers, p.name) {
			continue
		}
		result, err := b.runPeer(ctx, p, store, from)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		results = append(results, result)
	}
	return results, nil
}

func (b *bench) runPeer(ctx context.Context, p peer, store *objectstore.Store, from lake.Lake) (*series, error) {
	given := p.local
	if store != nil {
		given = p.s3
	}
	from = from.First(given.tables)
	return b.timePeer(ctx, p, store, given.reads, from.First(2), from)
}

// timePeer first gives a peer a lake that is not counted, to load its classes and warm the JIT compiler.
func (b *bench) timePeer(ctx context.Context, p peer, store *objectstore.Store, reads int, warmUp, from lake.Lake) (*series, error) {
	at, err := b.newSite(store)
	if err != nil {
		return nil, err
	}
	running, err := p.start(ctx, at, reads)
	if err != nil {
		return nil, err
	}
	defer running.stop()
	if _, _, err := running.ask(addRequest("warm", warmUp)...); err != nil {
		return nil, err
	}
	result := &series{name: p.name, lake: from, files: from.Total()}
	for i := range b.repeats {
		namespace := fmt.Sprint("run", i)
		if err := from.Warm(ctx); err != nil {
			return nil, err
		}
		at.requests()
		run, rows, err := running.ask(addRequest(namespace, from)...)
		if err != nil {
			return nil, err
		}
		run.requests = at.requests()
		if p.name == "floor" {
			err = checkRows(from, rows)
		} else {
			err = at.verify(ctx, namespace, from)
		}
		if err != nil {
			return nil, err
		}
		result.samples = append(result.samples, run)
	}
	return result, nil
}

func addRequest(namespace string, from lake.Lake) []string {
	return append([]string{"add", namespace}, from.Folders()...)
}

func checkRows(from lake.Lake, rows int64) error {
	for n := range from.Total() {
		rows -= from.Rows(n)
	}
	if rows != 0 {
		return fmt.Errorf("the footers that it decoded are off by %d rows", rows)
	}
	return nil
}
