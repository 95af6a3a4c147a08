package cli

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// BenchmarkCancel cancels each command on large input at ever later moments, and reports its longest time to stop.
// It runs in this process, and so without the exit that ends a real one after its grace.
func BenchmarkCancel(b *testing.B) {
	b.Chdir(b.TempDir())
	random, xyz := rand.New(rand.NewPCG(1, 2)), make([]float32, 3*10_000_000)
	for i := range xyz {
		xyz[i] = 100 * random.Float32()
	}
	check(format.Write(b.Context(), "cloud.npy", geom.NewCloud(xyz)))
	check(format.Write(b.Context(), "cloud.xyz", geom.NewCloud(xyz[:len(xyz)/4])))
	check(format.Write(b.Context(), "mesh.ply", waves(700)))
	check(format.Write(b.Context(), "mask.npy", geom.NewArray(make([]uint8, 64*64), 64, 64)))
	writeText("camera.json", `{"extrinsic": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,9,1], "intrinsic": {"width": 64, "height": 64, "intrinsic_matrix": [64,0,0, 0,64,0, 32,32,1]}}`)
	writeText("poses.txt", "1 0 0 0 0 1 0 0 0 0 1 0\n")
	for _, c := range [][2]string{
		{"voxelize", "cloud.npy --size 0.2 -o out.npz"},
		{"downsample", "cloud.xyz --size 0.2 -o out.las"},
		{"grid", "mesh.ply --size 0.25 --solid -o out.ply"},
		{"cast", "cloud.npy --size 0.2 --projection panorama --image 4096x2048 --query count -o out.npz"},
		{"distance", "mesh.ply --resolution 256 --query signed -o out.npz"},
		{"render", "mesh.ply cloud.npy --image 1920x1080 -o out.png"},
		{"occupancy", "cloud.npy --poses poses.txt --size 0.5 -o out.npz"},
		{"carve", "camera.json mask.npy --by silhouette --min=-1,-1,-1 --max 1,1,1 --size 0.008 -o out.npz"},
	} {
		for _, device := range []string{"cpu", "gpu"} {
			b.Run(c[0]+"/"+device, func(b *testing.B) {
				var longest, at time.Duration
				for b.Loop() {
					for delay := 150 * time.Millisecond; delay < 8*time.Second; delay = delay * 5 / 2 {
						ctx, cancel := context.WithTimeout(b.Context(), delay)
						started := time.Now()
						o := voxcastWith(ctx, c[0]+" "+c[1]+" --device "+device)
						cancel()
						if late := time.Since(started) - delay; late > longest {
							longest, at = late, delay
						}
						if o.status == 0 {
							break
						}
						if !strings.Contains(o.stderr, interrupted) {
							b.Fatal(o.stderr)
						}
					}
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(longest.Seconds(), "s-to-stop")
				b.ReportMetric(at.Seconds(), "s-into-the-job")
			})
		}
	}
}

// waves is a rolling surface of 100 by 100, with side² vertices.
func waves(side int) *geom.Mesh {
	var xyz []float32
	var triangles []uint32
	for i := range side * side {
		x, y := 100*float64(i%side)/float64(side), 100*float64(i/side)/float64(side)
		xyz = append(xyz, float32(x), float32(y), float32(10*math.Sin(x/5)*math.Cos(y/7)))
		if v, row := uint32(i), uint32(side); i%side > 0 && i >= side {
			triangles = append(triangles, v, v-1, v-row, v-1, v-row-1, v-row)
		}
	}
	return &geom.Mesh{Vertices: *geom.NewCloud(xyz), Triangles: triangles}
}
