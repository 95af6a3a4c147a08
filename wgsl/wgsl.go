// Package wgsl holds the source of every shader. Nothing in it is part of the library's supported interface.
//
// A file in this folder is one kernel, whose entry point is main; lib holds what kernels share.
// docs/architecture.md describes the few directives that join them.
package wgsl

import "embed"

// Files holds the shaders. Their names and contents may change in any release.
//
//go:embed *.wgsl lib/*.wgsl
var Files embed.FS
