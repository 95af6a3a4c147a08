//go:build windows

// Hlsl compiles the shaders that `go test ./wgsl -run Translates -translations FOLDER` leaves, with the runtime's options.
//
//	hlsl [-largest] LIBRARY FOLDER
//
// LIBRARY is Microsoft's d3dcompiler_47.dll (FXC) or dxcompiler.dll (DXC).
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/windows"
)

// shader is a file KERNEL.NUMBER.hlsl.
type shader struct{ kernel, title, text string }

var (
	entryPoint = regexp.MustCompile(`\[numthreads.*\nvoid (\w+)`)
	sharedName = regexp.MustCompile(`(?m)^groupshared \S+ (\w+)`)
)

func read(path string) (shader, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return shader{}, err
	}
	source, err := os.ReadFile(strings.TrimSuffix(path, "hlsl") + "wgsl")
	title, _, _ := strings.Cut(strings.TrimPrefix(string(source), "// "), "\n")
	// The runtime has naga leave out its zeroing of workgroup memory, over which FXC takes minutes.
	for _, name := range sharedName.FindAllStringSubmatch(string(text), -1) {
		text = regexp.MustCompile(`(?m)^ +`+name[1]+` = \(.*\)0;$`).ReplaceAll(text, nil)
	}
	kernel, _, _ := strings.Cut(filepath.Base(path), ".")
	return shader{kernel, title, string(text)}, err
}

func readAll(folder string) (shaders []shader, err error) {
	paths, err := filepath.Glob(filepath.Join(folder, "*.hlsl"))
	if len(paths) == 0 {
		return nil, cmp.Or(err, fmt.Errorf("%s holds no HLSL", folder))
	}
	for _, path := range paths {
		s, err := read(path)
		if err != nil {
			return nil, err
		}
		shaders = append(shaders, s)
	}
	return shaders, nil
}

func main() {
	log.SetFlags(0)
	largest := flag.Bool("largest", false, "compile only the largest variant of each kernel")
	flag.Parse()
	library, err := windows.LoadDLL(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	shaders, err := readAll(flag.Arg(1))
	if err != nil {
		log.Fatal(err)
	}
	compile := compileDXC
	if _, err := library.FindProc("D3DCompile"); err == nil {
		compile = compileFXC
	}
	if *largest {
		slices.SortFunc(shaders, func(a, b shader) int {
			return cmp.Or(cmp.Compare(a.kernel, b.kernel), len(b.text)-len(a.text))
		})
		shaders = slices.CompactFunc(shaders, func(a, b shader) bool { return a.kernel == b.kernel })
	}
	var failures atomic.Int64
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, s := range shaders {
		group.Go(func() error {
			start := time.Now()
			if err := compile(library, s.text, entryPoint.FindStringSubmatch(s.text)[1]); err != nil {
				failures.Add(1)
				log.Printf("FAIL %s: %v", s.title, err)
			} else {
				log.Printf("ok   %s, in %.1f s", s.title, time.Since(start).Seconds())
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil || failures.Load() > 0 {
		log.Fatalf("%d of %d shaders do not compile", failures.Load(), len(shaders))
	}
	log.Printf("%d shaders compile", len(shaders))
}
