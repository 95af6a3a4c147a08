//go:build unix

package worker

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// acceptEnds waits for the parent to pass the files of a new line over the socket that is our standard input.
func acceptEnds(control *os.File) (ends, error) {
	const files = 3
	rights := make([]byte, unix.CmsgSpace(4*files))
	n, size, _, _, err := unix.Recvmsg(int(control.Fd()), make([]byte, 1), rights, 0)
	switch {
	case errors.Is(err, unix.EINTR):
		return acceptEnds(control)
	case errors.Is(err, unix.ENOTSOCK):
		return ends{}, errNoParent
	case err != nil:
		return ends{}, err
	case n == 0:
		return ends{}, io.EOF
	}
	messages, err := unix.ParseSocketControlMessage(rights[:size])
	if err != nil || len(messages) != 1 {
		return ends{}, errNoParent
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil || len(fds) != files {
		return ends{}, errors.New("a new line came without its files; raise ulimit -n")
	}
	for _, fd := range fds {
		unix.CloseOnExec(fd)
	}
	// A thread that waits in a read would keep a core from the work until Go noticed.
	err = unix.SetNonblock(fds[0], true)
	return ends{os.NewFile(uintptr(fds[0]), "requests"), os.NewFile(uintptr(fds[1]), "replies"), os.NewFile(uintptr(fds[2]), "windows")}, err
}

func mapShared(file *os.File, size int) (shared []byte, unmap func() error, err error) {
	shared, err = unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	return shared, func() error { return unix.Munmap(shared) }, err
}
