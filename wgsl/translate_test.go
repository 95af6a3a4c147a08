package wgsl_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/voxcast/voxcast/internal/compute/shader"
)

var keptTranslations = flag.String("translations", "", "keep the MSL and HLSL in this `folder`, also of buffers in segments")

// usersKernels reach all that is added to a user's text.
var usersKernels = map[string]string{
	"columns": "fn compute(i: u32) -> f32 { return position(i).z + local(i).x + get_color(i).y + get_level(i + 1u); }",
	"arrays": `
struct Settings { scale: f32, shift: vec3<i32> }
@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read> source: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;
var<workgroup> tile: array<f32, 64>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
  tile[lane] = source[id.x % arrayLength(&source)].y * settings.scale;
  workgroupBarrier();
  atomicAdd(&counts[settings.shift.x % i32(lane + 1u)], u32(sign(tile[63u - lane])));
}`,
}

// portableShaders returns what Metal and DX12 may be given, by names of the form KERNEL.NUMBER. The first line
// says which variant it is.
func portableShaders(t *testing.T, segmentCounts []int) map[string]string {
	shaders := map[string]string{}
	add := func(file, title, text string) {
		shaders[fmt.Sprintf("%s.%d", strings.ReplaceAll(file, "/", "-"), len(shaders))] = "// " + title + "\n" + text
	}
	for _, segments := range segmentCounts {
		for _, v := range variants(t) {
			if slices.Contains(v.flags, "NATIVE_F64") { // which the runtime offers on Vulkan alone
				continue
			}
			add(v.File, fmt.Sprintf("%v, in %d segments", v, segments), v.Bind(v.inSegments(segments)))
		}
		for name, source := range usersKernels {
			program, err := shader.NewProgram(name, source)
			if err != nil {
				t.Fatal(err)
			}
			text, err := program.Bind(slices.Repeat([]int{segments}, len(program.Arrays)))
			if err != nil {
				t.Fatal(err)
			}
			add("user/"+name, fmt.Sprintf("a user's kernel with %s, in %d segments", name, segments), text)
		}
	}
	return shaders
}

func TestEveryVariantTranslatesToMSLAndHLSL(t *testing.T) {
	if _, err := exec.LookPath("naga"); err != nil {
		t.Skip("skipped for lack of naga, which neither Debian nor conda-forge has: cargo install naga-cli")
	}
	folder, segmentCounts := *keptTranslations, []int{1, 2}
	if folder == "" {
		folder, segmentCounts = t.TempDir(), []int{1}
	}
	shaders := portableShaders(t, segmentCounts)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for name, text := range shaders {
		group.Go(func() error {
			path := filepath.Join(folder, name)
			// Metal 2.3 is that of macOS 11.
			naga := exec.CommandContext(t.Context(), "naga", "--shader-model", "51", "--metal-version", "2.3",
				"--index-bounds-check-policy", "Restrict", path+".wgsl", path+".metal")
			title, _, _ := strings.Cut(text[len("// "):], "\n")
			if !strings.Contains(title, "SUBGROUPS") { // which needs barriers that DX12 lacks
				naga.Args = append(naga.Args, path+".hlsl")
			}
			if err := os.WriteFile(path+".wgsl", []byte(text), 0o600); err != nil {
				return err
			}
			if output, err := naga.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", title, err, output)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		t.Fatal(err)
	}
	t.Logf("translated %d shaders", len(shaders))
}
