// Package wgsl holds the source of every shader. A program that uses the library has no need of it.
//
// A file in this folder is one kernel, whose entry point is main; lib holds what kernels share.
// docs/architecture.md describes the few directives that join them.
package wgsl

import (
	"embed"
	"io/fs"
)

//go:embed *.wgsl lib/*.wgsl
var files embed.FS

// Files returns the shaders, to read. Their names and contents may change in any release.
func Files() fs.FS { return files }
