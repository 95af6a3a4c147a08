package batch

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/input"
)

// outputStamp changes when a file is written to, or cut short by a power failure.
func outputStamp(info fs.FileInfo) string {
	return fmt.Sprintf("%d:%d", info.Size(), info.ModTime().UnixNano())
}

// inputStamp also changes when a file is replaced by a tool that sets its date, as tar and rsync do.
func inputStamp(info fs.FileInfo) string {
	return fmt.Sprintf("%s:%d", outputStamp(info), changeTime(info))
}

// digest stands for the words of a job and the contents of the files that all its inputs share.
func digest(words, files []string) (string, error) {
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%q", words) // A hash takes any write.
	for _, named := range files {
		for _, path := range append(format.Companions(named), named) {
			if err := copyFile(sum, path); err != nil {
				return "", input.InFile(path, err)
			}
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:16]), nil
}

func copyFile(to io.Writer, path string) error {
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("this is a folder, pipe or device; name a file")
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, file)
	_ = file.Close() // Nothing was written.
	return err
}
