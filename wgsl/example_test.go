package wgsl_test

import (
	"fmt"
	"io/fs"
	"log"
	"strings"

	"github.com/voxcast/voxcast/wgsl"
)

func ExampleFiles() {
	source, err := fs.ReadFile(wgsl.Files(), "voxel/carve.wgsl")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(string(source), "@compute"))
	// Output: true
}
