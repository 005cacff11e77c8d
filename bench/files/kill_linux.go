package main

import (
	"flag"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"unsafe"

	"github.com/go-json-experiment/json"
	"golang.org/x/sys/unix"

	"wicket.example/wicket/bench/harness"
)

var stride = flag.Int("stride", 20, "kill at every nth step; 1 takes a few minutes")

func kills() {
	const n = 200
	harness.Section("Killed commits", fmt.Sprintf("A commit of %d files gets `kill -9` as it enters a system call "+
		"that syncs, renames or removes: the first such call, then one %d further on, and so on until it finishes "+
		"(`-stride 1` takes each). Then Wicket starts again and the files are read.", n, *stride))
	p := newProject(whole)
	for i := range n {
		p.write(fileName(i), "0")
	}
	// count returns how many files hold the text.
	count := func(text string) (holding int) {
		for i := range n {
			if p.read(fileName(i)) == text {
				holding++
			}
		}
		return holding
	}
	start := func() string {
		start := harness.Command(p.config, p.data, "call", "files/roundtrip_start", `{"paths":".","inline":true}`)
		return manifestID(string(harness.Must(start.Output())))
	}
	var kills, midway, allOld, allNew, leftOver int
	for step, old, id := 1, "0", start(); ; step += *stride {
		var changes []params
		text := fmt.Sprint(step)
		for i := range n {
			changes = append(changes, params{"path": fileName(i), "content": text})
		}
		request := harness.Must(json.Marshal(params{"manifestId": id, "changes": changes}))
		if !killAt(step, harness.Command(p.config, p.data, "call", "files/roundtrip_commit", string(request))) {
			expect(count(text) == n, "the commit that was not killed failed")
			break
		}
		kills++
		if count(text)%n != 0 {
			midway++
		}
		id = start()
		switch n {
		case count(old):
			allOld++
		case count(text):
			allNew, old = allNew+1, text
		}
		leftOver += len(harness.Must(filepath.Glob(filepath.Join(p.root, "*", ".*"))))
	}
	harness.Table{
		{
			"Kills",
			"Caught between renames",
			"All old after the restart",
			"All new",
			"Mixed",
			"Temporary files left",
			"Target",
		},
		{kills, midway, allOld, allNew, kills - allOld - allNew, leftOver, "none mixed"},
	}.Print()
}

// killAt traces cmd and kills it at the given step. It reports false if cmd ended before that.
func killAt(step int, cmd *exec.Cmd) (killed bool) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	harness.Check(cmd.Start())
	pid := cmd.Process.Pid
	defer func() { _ = cmd.Process.Release() }()
	var status unix.WaitStatus
	harness.Must(unix.Wait4(pid, &status, 0, nil))
	const traced = unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_EXITKILL
	harness.Check(unix.PtraceSetOptions(pid, traced))
	for thread, signal := pid, unix.Signal(0); ; signal = 0 {
		if status.Stopped() {
			if stop := status.StopSignal(); stop == unix.SIGTRAP|0x80 && entersStep(thread) {
				step--
			} else if stop&^0x80 != unix.SIGTRAP && stop != unix.SIGSTOP {
				signal = stop
			}
			if step == 0 && !killed {
				killed = unix.Kill(pid, unix.SIGKILL) == nil
			}
			_ = unix.PtraceSyscall(thread, int(signal)) // it fails for a thread that is dying
		} else if thread == pid {
			return killed
		}
		thread = harness.Must(unix.Wait4(-pid, &status, unix.WALL, nil))
	}
}

func entersStep(thread int) bool {
	var info struct { // the start of struct ptrace_syscall_info
		op     uint8
		_      [23]byte
		number uint64
	}
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO,
		uintptr(thread), unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
	steps := []uint64{unix.SYS_FSYNC, unix.SYS_FDATASYNC, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_UNLINKAT}
	return errno == 0 && info.op == unix.PTRACE_SYSCALL_INFO_ENTRY && slices.Contains(steps, info.number)
}
