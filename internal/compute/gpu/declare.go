package gpu

import (
	"slices"
	"strconv"
	"strings"
)

// Declaration is what the host knows of a shader. A define is a flag, or a constant as NAME=NUMBER.
type Declaration struct {
	// File is the shader's path in package wgsl, without the extension.
	File string
	// Reads and Writes name the buffers of all variants, by their access in the shader: read, or read_write.
	Reads, Writes []string
	// Always holds the defines that all variants share.
	Always []string
	// A variant takes one alternative from each of Choices. An alternative is any number of defines.
	Choices   [][]string
	unbounded bool
	narrow    bool
}

// Clause is a part of a declaration.
type Clause func(*Declaration)

var declared []*Declaration

// Declare returns a kernel with no defines set. It is for package-level variables only.
func Declare(file string, clauses ...Clause) Kernel {
	d := &Declaration{File: file}
	for _, clause := range clauses {
		clause(d)
	}
	declared = append(declared, d)
	return Kernel{Declaration: d}
}

// Declared returns the declarations of all packages in the program.
func Declared() []*Declaration { return slices.Clone(declared) }

// Reads declares the read-only buffers, separated by spaces.
func Reads(names string) Clause {
	return func(d *Declaration) { d.Reads = append(d.Reads, strings.Fields(names)...) }
}

// Writes declares the read_write buffers, separated by spaces.
func Writes(names string) Clause {
	return func(d *Declaration) { d.Writes = append(d.Writes, strings.Fields(names)...) }
}

// Flags declares flags, separated by spaces, of which each may be on or off.
func Flags(names string) Clause {
	return func(d *Declaration) {
		for flag := range strings.FieldsSeq(names) {
			d.Choices = append(d.Choices, []string{"", flag})
		}
	}
}

// OneOf declares that each variant has exactly one of the alternatives. Each is defines separated by spaces, or none.
func OneOf(alternatives ...string) Clause {
	return func(d *Declaration) { d.Choices = append(d.Choices, alternatives) }
}

// Range declares a constant that each launch sets to a value from lowest to highest.
func Range(constant string, lowest, highest int) Clause {
	var alternatives []string
	for value := lowest; value <= highest; value++ {
		alternatives = append(alternatives, define(constant, value))
	}
	return OneOf(alternatives...)
}

// Always declares defines, separated by spaces, that all variants have without being asked.
func Always(defines string) Clause {
	return func(d *Declaration) { d.Always = append(d.Always, strings.Fields(defines)...) }
}

// Constant declares a constant that has the same value in all variants.
func Constant(name string, value int) Clause { return Always(define(name, value)) }

// Unbounded declares that threads go on for as long as the data makes them, as in a walk through a tree. The launcher
// then times the kernel anew for each scene.
func Unbounded(d *Declaration) { d.unbounded = true }

// NarrowThreads is the size of a Narrow kernel's workgroups.
const NarrowThreads = 64

// Narrow declares that an unbounded kernel has small workgroups, so that a long walk holds up fewer threads.
// It gets the flag NARROW, and the constant NARROW_THREADS.
func Narrow(d *Declaration) {
	d.narrow, d.Always = true, append(d.Always, "NARROW", define("NARROW_THREADS", NarrowThreads))
}

func define(constant string, value int) string { return constant + "=" + strconv.Itoa(value) }

// Variants returns all that may be launched.
func (d *Declaration) Variants() []Kernel {
	variants := []Kernel{{Declaration: d}}
	for _, choice := range d.Choices {
		var chosen []Kernel
		for _, variant := range variants {
			for _, alternative := range choice {
				chosen = append(chosen, variant.With(alternative, alternative != ""))
			}
		}
		variants = chosen
	}
	return variants
}

func (d *Declaration) hasBuffer(name string) bool {
	return slices.Contains(d.Reads, name) || slices.Contains(d.Writes, name)
}
