// Package prim holds the parallel building blocks of the engine: scan, sort, runs, gather and bounds.
// Each has a form that records work in a GPU job and a form for the host, whose name ends in CPU.
package prim

// blockSize is how many elements a core takes at a time.
const blockSize = 1 << 16
