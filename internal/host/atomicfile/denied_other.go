//go:build !unix

package atomicfile

// isDenied leaves it to the rename, which here asks the file too.
func isDenied(string) bool { return false }
