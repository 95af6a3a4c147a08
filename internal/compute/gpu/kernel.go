package gpu

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/internal/compute/shader"
)

// Kernel is one variant of a declared shader.
type Kernel struct {
	*Declaration
	// Defines holds the flags and NAME=NUMBER constants that choose the variant, separated by spaces.
	Defines string

	load int
}

// With returns the variant of k that also has a flag, if on is true.
func (k Kernel) With(flag string, on bool) Kernel {
	if on {
		k.Defines += " " + flag
	}
	return k
}

// Set returns the variant of k in which a constant has the given value.
func (k Kernel) Set(constant string, value int) Kernel {
	k.Defines += " " + define(constant, value)
	return k
}

// Loaded tells the launcher that each of k's workgroups does the work of so many ordinary ones.
func (k Kernel) Loaded(times int) Kernel {
	k.load = times
	return k
}

func (k Kernel) String() string { return strings.Join(append([]string{k.File}, k.defines()...), " ") }

func (k Kernel) defines() []string { return slices.Sorted(strings.FieldsSeq(k.Defines)) }

// Assemble returns the variant's source for a device with the given flags. It refuses a variant that is not declared,
// and a shader whose buffers are not as declared.
func (k Kernel) Assemble(files fs.FS, deviceFlags []string) (*shader.Source, error) {
	defines := k.defines()
	if !slices.ContainsFunc(k.Variants(), func(variant Kernel) bool { return slices.Equal(variant.defines(), defines) }) {
		return nil, fmt.Errorf("kernel %s declares no variant %q", k.File, strings.Join(defines, " "))
	}
	source, err := shader.Assemble(files, k.File, slices.Concat(defines, k.Always, deviceFlags))
	if err != nil {
		return nil, err
	}
	for _, array := range source.Arrays {
		declared, option := k.Reads, "Reads"
		if array.Writable {
			declared, option = k.Writes, "Writes"
		}
		if !slices.Contains(declared, array.Name) {
			return nil, fmt.Errorf("kernel %s has a buffer %s, which is not among its declared %s", k.File, array.Name, option)
		}
	}
	return source, nil
}

// Arrays gives a buffer for each storage array of a kernel, by name. All names must be declared. Those that the
// variant lacks are ignored.
type Arrays map[string]*Buffer

// For returns those that a kernel declares, where several kernels draw on one set of buffers.
func (a Arrays) For(kernel Kernel) Arrays {
	own := make(Arrays, usualArrays)
	for name, buffer := range a {
		if kernel.hasBuffer(name) {
			own[name] = buffer
		}
	}
	return own
}
