//go:build !unix

package scratch

import "io/fs"

// isOwn leaves it to the system, which gives each user a temporary folder of their own.
func isOwn(fs.FileInfo) bool { return true }
