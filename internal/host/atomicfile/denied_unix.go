//go:build unix

package atomicfile

import (
	"errors"

	"golang.org/x/sys/unix"
)

// isDenied reports whether this user may not write to a file, such as a colleague's in a shared folder.
func isDenied(path string) bool { return errors.Is(unix.Access(path, unix.W_OK), unix.EACCES) }
