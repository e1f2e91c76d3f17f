package testenv

import (
	"bufio"
	"fmt"
	"os/exec"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// Disk is a real, small file system. It is mounted in namespaces of its own, which needs no privilege and leaves nothing behind.
type Disk struct {
	// Dir is where it is for a program that is started with the words of Launcher before it.
	Dir      string
	Launcher []string
	// Outside is where it is for the test itself.
	Outside string
}

// NewDisk mounts a tmpfs until the test ends.
func NewDisk(t testing.TB, megabytes int) *Disk {
	t.Helper()
	dir := t.TempDir()
	holder := exec.Command(Program(t, "unshare"), "--user", "--map-root-user", "--mount",
		"sh", "-c", fmt.Sprintf(`mount -t tmpfs -o size=%dm tmpfs "$0" && echo && exec cat`, megabytes), dir)
	input, err := holder.StdinPipe()
	require.NoError(t, err)
	output, err := holder.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, holder.Start())
	t.Cleanup(func() {
		input.Close()
		_ = holder.Wait() // it fails where it could not mount
	})
	if _, err := bufio.NewReader(output).ReadByte(); err != nil {
		t.Skip("this system lets no user mount a tmpfs")
	}
	pid := strconv.Itoa(holder.Process.Pid)
	return &Disk{
		Dir: dir, Outside: "/proc/" + pid + "/root" + dir,
		Launcher: []string{Program(t, "nsenter"), "--target", pid, "--user", "--mount", "--preserve-credentials"},
	}
}

// Command runs a program that sees the disk.
func (d *Disk) Command(words ...string) *exec.Cmd {
	return exec.Command(d.Launcher[0], append(d.Launcher[1:len(d.Launcher):len(d.Launcher)], words...)...)
}
