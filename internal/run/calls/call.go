// Package calls runs the table of operations for another program, from data in memory to data in memory.
//
// Data has the form that it has in a .npz file: named arrays. So a result can be given back as an input.
package calls

import (
	"encoding/json"

	"github.com/voxcast/voxcast/geom"
)

// Call is a chain of steps, or one of the verbs below. A mistake in it gives an op.UsageError.
type Call struct {
	Steps []Step
	// Device is a spec as --device takes it, and CRS is as --crs takes it.
	Device, CRS string
	// Memory and HostMemory are budgets as --memory and --host-memory take them, or empty.
	Memory, HostMemory string
}

// These are the names of steps that are no operations. Each is the only step of its call.
const (
	// Read gives the arrays of its inputs, in any format.
	Read = "read"
	// Write saves its input to its option "output".
	Write = "write"
	// Devices reports the devices, as the command does.
	Devices = "devices"
	// Scene gives a handle, which cast and distance take in place of their meshes.
	Scene = "scene"
	// Index gives a handle, which neighbors takes in place of its cloud.
	Index = "index"
	// Release frees the handles that are its inputs.
	Release = "release"
)

// Step is an operation by its name. Only the last may have the option "output", which makes it write that file.
type Step struct {
	Name string
	// Inputs are the command's arguments.
	Inputs []Value
	// Options are named as the flags are, without the dashes in front. One that the command takes several times is repeated.
	Options []Option
}

// Option is a flag with its value. A switch has the text "true" or "false".
type Option struct {
	Name string
	Value
}

// Value is arrays if it has any, or else a handle if it has one, or else text: a path, or what follows a flag.
type Value struct {
	Text string
	// Arrays are the entries of a .npz, or one array without a name for a .npy. They are only read, and only during the call.
	Arrays []geom.NamedArray
	Handle Handle
}

// Handle names what a session keeps on a device. It is never 0.
type Handle uint64

// Answer is what came of a call.
type Answer struct {
	// Arrays are those of the command's .npz output, unless the call has written a file. They may share memory with
	// the call's own arrays, so copy them out before those are given up.
	Arrays []geom.NamedArray
	// Report is the JSON object that the command prints for --json, without its files and warnings.
	Report json.RawMessage
	// Files are those that were written.
	Files, Warnings []string
	// Handle is set by Scene and Index.
	Handle Handle
}
