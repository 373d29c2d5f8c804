package meter

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Usage is what a group of processes took over a span of time.
type Usage struct {
	Wall time.Duration
	CPU  time.Duration
	// Leader is the part of that which the command took itself, without its children and its last moment.
	Leader time.Duration
	// Others is the CPU time that the rest of the machine took meanwhile.
	Others time.Duration
	// Peak is the highest resident memory, in bytes, of any one process of each name.
	Peak map[string]int64
}

// Lead has a command with a context lead a process group of its own, so that it can be measured and ended
// together with its children. It returns the command.
func Lead(cmd *exec.Cmd) *exec.Cmd {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// Run runs a command to its end and measures it with its children.
func Run(cmd *exec.Cmd) (Usage, error) {
	if err := Lead(cmd).Start(); err != nil {
		return Usage{}, err
	}
	usage, err := During(cmd, cmd.Wait)
	usage.CPU = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	usage.Others = max(usage.Others-usage.CPU, 0)
	return usage, err
}

// During measures a started command from Lead and its children while work runs.
func During(cmd *exec.Cmd, work func() error) (Usage, error) {
	usage := Usage{Peak: map[string]int64{}}
	machineBefore, before, leaderBefore := machineCPU(), CPU(cmd), leaderCPU(cmd)
	done := make(chan error)
	go func() {
		start := time.Now()
		err := work()
		usage.Wall = time.Since(start)
		done <- err
	}()
	// The kernel keeps each process's high-water mark, so polling can miss only a process's last moment.
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			notePeaks(cmd, usage.Peak)
			usage.Leader = max(usage.Leader, leaderCPU(cmd)-leaderBefore)
		case err := <-done:
			notePeaks(cmd, usage.Peak)
			usage.CPU = max(CPU(cmd)-before, 0)
			usage.Others = max(machineCPU()-machineBefore-usage.CPU, 0)
			return usage, err
		}
	}
}

// CPU returns the CPU time so far of a running command from Lead and its children.
func CPU(cmd *exec.Cmd) time.Duration {
	var total time.Duration
	for _, p := range group(cmd.Process.Pid) {
		total += p.cpu
	}
	return total
}

func leaderCPU(cmd *exec.Cmd) time.Duration {
	own, _ := cpuOf(strconv.Itoa(cmd.Process.Pid))
	return own
}

func notePeaks(cmd *exec.Cmd, peaks map[string]int64) {
	for _, p := range group(cmd.Process.Pid) {
		status, _ := os.ReadFile("/proc/" + p.pid + "/status") // A process that has ended has no peak to add.
		program, err := os.Readlink("/proc/" + p.pid + "/exe")
		if _, rest, ok := bytes.Cut(status, []byte("VmHWM:")); ok && err == nil {
			name := filepath.Base(program)
			peaks[name] = max(peaks[name], sum(strings.Fields(string(rest))[:1])<<10)
		}
	}
}

type process struct {
	pid string
	cpu time.Duration
}

// tick is the unit of /proc's times, which Linux fixes for user space.
const tick = 10 * time.Millisecond

func group(leader int) []process {
	var members []process
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err != nil {
			continue
		} else if id, _ := syscall.Getpgid(pid); id != leader {
			continue
		}
		own, children := cpuOf(entry.Name())
		members = append(members, process{entry.Name(), own + children})
	}
	return members
}

// cpuOf gives a process's time, and that of its children that have ended. Both are zero once it is gone.
func cpuOf(pid string) (own, children time.Duration) {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	closed := bytes.LastIndexByte(stat, ')')
	if err != nil || closed < 0 {
		return 0, 0
	}
	// utime, stime, cutime and cstime in proc_pid_stat(5).
	fields := strings.Fields(string(stat[closed+1:]))
	return time.Duration(sum(fields[11:13])) * tick, time.Duration(sum(fields[13:15])) * tick
}

func machineCPU() time.Duration {
	stat, _ := os.ReadFile("/proc/stat")
	fields := strings.Fields(string(stat))
	if len(fields) < 9 {
		return 0
	}
	// user, nice and system; then irq, softirq and steal.
	return time.Duration(sum(fields[1:4])+sum(fields[6:9])) * tick
}

func sum(numbers []string) (total int64) {
	for _, number := range numbers {
		n, _ := strconv.ParseInt(number, 10, 64)
		total += n
	}
	return total
}
