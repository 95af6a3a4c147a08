//go:build !linux && !darwin

package batch

import "io/fs"

// changeTime is not among what a file's listing tells here.
func changeTime(fs.FileInfo) int64 { return 0 }
