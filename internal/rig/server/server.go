package server

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"
)

var givenPorts sync.Map

// FreePort returns a loopback port that nothing listens on and that no other caller was given.
// It lies below the ports of outgoing connections, which could take it before its server has started.
func FreePort(ctx context.Context) (int, error) {
	for range 1000 {
		port := 20000 + rand.IntN(12000)
		if _, given := givenPorts.LoadOrStore(port, true); given {
			continue
		}
		if listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", port)); err == nil {
			return port, listener.Close()
		}
	}
	return 0, errors.New("no free port on 127.0.0.1")
}

// Spec says how to run a server. Its arguments must keep it on loopback.
type Spec struct {
	Command []string
	Env     []string    // added to this process's own environment
	Ready   func() bool // polled until true; see Answers and Listens
	Signal  os.Signal   // asks it to stop; by default it is killed
}

// Server is a running child process.
type Server struct {
	cmd    *exec.Cmd
	signal os.Signal
	log    string
	exited chan struct{}
}

// watchdog becomes the server, and leaves a watcher that kills it if the pipe on standard input closes
// without a line: a test binary that panics or times out runs no clean-up.
const watchdog = `exec 3<&0; (read -r _ <&3 || kill -KILL $$) & exec "$@" 3<&- </dev/null`

// Start runs a server in dir, which also gets its log, and waits until it is ready. It outlives ctx.
func Start(ctx context.Context, dir string, spec Spec) (*Server, error) {
	s := &Server{signal: spec.Signal, log: filepath.Join(dir, "log"), exited: make(chan struct{})}
	s.cmd = exec.CommandContext(context.WithoutCancel(ctx), "sh", append([]string{"-c", watchdog, "sh"}, spec.Command...)...)
	s.cmd.Dir, s.cmd.Env = dir, append(os.Environ(), spec.Env...)
	if err := s.launch(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	for !spec.Ready() {
		select {
		case <-s.exited:
			return nil, fmt.Errorf("%s ended before it was ready:\n%s", spec.Command[0], s.Log())
		case <-ctx.Done():
			s.Stop()
			return nil, fmt.Errorf("%s did not get ready: %w\n%s", spec.Command[0], ctx.Err(), s.Log())
		case <-time.After(100 * time.Millisecond):
		}
	}
	return s, nil
}

func (s *Server) launch() error {
	log, err := os.Create(s.log)
	if err != nil {
		return err
	}
	defer log.Close()
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return err
	}
	defer watched.Close()
	s.cmd.Stdin, s.cmd.Stdout, s.cmd.Stderr = watched, log, log
	if err := s.cmd.Start(); err != nil {
		return errors.Join(err, lifeline.Close())
	}
	go func() {
		_ = s.cmd.Wait()
		_, _ = lifeline.WriteString("\n")
		_ = lifeline.Close()
		close(s.exited)
	}()
	return nil
}

// Stop ends the server and waits for it. It may be called again.
func (s *Server) Stop() {
	if s.signal != nil {
		_ = s.cmd.Process.Signal(s.signal)
		select {
		case <-s.exited:
		case <-time.After(10 * time.Second):
		}
	}
	_ = s.cmd.Process.Kill()
	<-s.exited
}

// Log returns all that the server has printed.
func (s *Server) Log() string {
	text, _ := os.ReadFile(s.log)
	return string(text)
}

// Answers is a Spec.Ready that holds once a GET of url has a status below 500.
func Answers(url string) func() bool {
	return func() bool {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
		if err != nil {
			return false
		}
		response, err := http.DefaultClient.Do(request)
		return err == nil && response.Body.Close() == nil && response.StatusCode < http.StatusInternalServerError
	}
}

// Listens is a Spec.Ready that holds once a loopback port takes connections.
func Listens(port int) func() bool {
	return func() bool {
		conn, err := new(net.Dialer).DialContext(context.Background(), "tcp", fmt.Sprintf("127.0.0.1:%d", port))
		return err == nil && conn.Close() == nil
	}
}

// URL returns the address of an HTTP server on a loopback port.
func URL(port int) string { return fmt.Sprintf("http://127.0.0.1:%d", port) }
