// Package wgsl holds the source of every shader. A program that uses the library has no need of it.
//
// Each folder is named as the Go package that launches its files, of which each is one kernel; lib holds what kernels share.
// docs/internals/gpu.md describes the few directives that join them.
package wgsl

import (
	"embed"
	"io/fs"
)

//go:embed */*.wgsl
var files embed.FS

// Files returns the shaders, to read. Their names and contents may change in any release.
func Files() fs.FS { return files }
