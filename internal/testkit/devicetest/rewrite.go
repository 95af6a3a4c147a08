package devicetest

import (
	"cmp"
	"context"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/wgsl"
)

// Rewriting returns a context in which one kernel is compiled from what edit makes of its file, and of each in lib.
func Rewriting(t *testing.T, kernel string, edit func(file, text string) string) context.Context {
	t.Helper()
	names, _ := fs.Glob(wgsl.Files(), "lib/*") // the pattern is sound
	files := fstest.MapFS{}
	for _, name := range append(names, kernel+".wgsl") {
		text, err := fs.ReadFile(wgsl.Files(), name)
		if err != nil {
			t.Fatal(err)
		}
		files[name] = &fstest.MapFile{Data: []byte(edit(name, string(text)))}
	}
	var rewritten *gpu.Declaration
	return gpu.WithInterceptor(t.Context(), func(k gpu.Kernel) (gpu.Kernel, fs.FS) {
		if k.File != kernel {
			return k, wgsl.Files()
		}
		rewritten = cmp.Or(rewritten, new(*k.Declaration))
		k.Declaration = rewritten
		return k, files
	})
}
