package scratch

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"runtime"
)

// NewFile returns a file in parent that the system removes when it is closed, or however the process ends.
func NewFile(parent, purpose string) (*os.File, error) {
	path, flags := filepath.Join(parent, "voxcast-"+purpose+"-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL
	if runtime.GOOS == "windows" { // which lets no open file lose its name
		const deleteOnClose = 0x04000000
		return os.OpenFile(path, flags|deleteOnClose, 0o600)
	}
	file, err := os.OpenFile(path, flags, 0o600)
	if err == nil {
		_ = os.Remove(path) // If that fails, the file still serves.
	}
	return file, err
}
