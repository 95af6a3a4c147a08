package wgsl_test

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	_ "github.com/voxcast/voxcast/internal/cli" // reaches every package that declares kernels
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/shader"
	"github.com/voxcast/voxcast/wgsl"
)

// deviceFlags are the sets of flags that a device may add to a variant.
var deviceFlags = [][]string{nil, {"SUBGROUPS"}, {"NATIVE_F64"}, {"SUBGROUPS", "NATIVE_F64"}}

// variant is a declared one on some kind of device.
type variant struct {
	gpu.Kernel
	*shader.Source
	flags []string
	whole string // its text with every buffer in one segment
}

func (v variant) String() string { return fmt.Sprint(v.Kernel, v.flags) }

func (v variant) inSegments(count int) []int { return slices.Repeat([]int{count}, len(v.Arrays)) }

var assembleAll = sync.OnceValues(func() (all []variant, err error) {
	for _, declaration := range gpu.Declared() {
		for _, kernel := range declaration.Variants() {
			first := len(all)
			for _, flags := range deviceFlags {
				v := variant{Kernel: kernel, flags: flags}
				if v.Source, err = kernel.Assemble(wgsl.Files(), flags); err != nil {
					return nil, fmt.Errorf("%v: %w", v, err)
				}
				v.whole = v.Bind(v.inSegments(1))
				if !slices.ContainsFunc(all[first:], func(other variant) bool { return other.whole == v.whole }) {
					all = append(all, v)
				}
			}
		}
	}
	return all, nil
})

// variants leaves out the device's flags where they change nothing.
func variants(t *testing.T) []variant {
	all, err := assembleAll()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestEachShaderIsDeclaredOnce(t *testing.T) {
	declarations, known := map[string]int{}, slices.Concat(deviceFlags...)
	for _, d := range gpu.Declared() {
		declarations[d.File+".wgsl"]++
		known = slices.Concat(known, d.Always, strings.Fields(strings.Join(slices.Concat(d.Choices...), " ")))
	}
	files, _ := fs.Glob(wgsl.Files(), "*/*")
	for _, file := range files {
		if count := declarations[file]; count != 1 && !strings.HasPrefix(file, "lib/") {
			t.Errorf("%s has %d declarations in the packages that internal/cli imports; want one gpu.Declare", file, count)
		}
		text, err := fs.ReadFile(wgsl.Files(), file)
		if err != nil {
			t.Fatal(err)
		}
		for _, condition := range regexp.MustCompile(`(?m)^\s*#if !?(\w+)`).FindAllSubmatch(text, -1) {
			if !slices.Contains(known, string(condition[1])) {
				t.Errorf("%s asks for %s, which no kernel declares", file, condition[1])
			}
		}
	}
}

// Assembling has shown that each buffer of a shader is declared, with its access.
func TestEachDeclarationMatchesItsShader(t *testing.T) {
	const leastBindings = 8 // that WebGPU promises
	buffers, texts := map[[2]string]bool{}, map[[2]string]variant{}
	for _, v := range variants(t) {
		for _, array := range v.Arrays {
			buffers[[2]string{v.File, array.Name}] = true
		}
		if len(v.Arrays) > leastBindings {
			t.Errorf("%v has %d buffers, but a device may bind only %d", v, len(v.Arrays), leastBindings)
		}
		key := [2]string{v.File, v.whole}
		if twin, ok := texts[key]; ok && slices.Equal(twin.flags, v.flags) {
			t.Errorf("%v and %v are the same shader", twin, v)
		}
		texts[key] = v
	}
	for _, d := range gpu.Declared() {
		for _, name := range slices.Concat(d.Reads, d.Writes) {
			if !buffers[[2]string{d.File, name}] {
				t.Errorf("%s declares a buffer %s, which no variant has", d.File, name)
			}
		}
	}
}
