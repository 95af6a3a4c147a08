package tensor_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/tensor"
)

// checkCloud compares a cloud with what move makes of each point of host; it drops those that move refuses.
func checkCloud(r rig, name string, host *geom.Cloud, move func(geom.Vec3) (geom.Vec3, bool)) func(*tensor.Cloud, error) {
	return func(cloud *tensor.Cloud, err error) {
		r.must(err)
		var points []float64
		var colors []float32
		for i := range host.Len() {
			if p, kept := move(host.Point(i)); kept {
				points, colors = append(points, p[:]...), append(colors, host.Colors[3*i:][:3]...)
			}
		}
		w := want(r, name, points, len(points)/3, 3)
		w.slack = 2e-15 // a GPU may fuse the multiplications and additions
		w.from(tensor.Points[float64](r.Context(), cloud))
		got, err := geom.Collect(r.Context(), cloud)
		r.must(err)
		if !slices.Equal(got.Colors, colors) {
			r.Errorf("%s of %d points mixed up their colours", name, host.Len())
		}
		r.must(cloud.Close())
	}
}

func checkCloudOperations[T float32 | float64](r rig) {
	ctx, site := r.Context(), geom.Vec3{512000, 5403000, 300}
	for _, n := range []int{0, 1, 256, 257, 11001} {
		xyz := build(3*n, func(i int) T {
			if i > 2 && r.random.IntN(50) == 0 {
				return T([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}[r.random.IntN(3)])
			}
			return T(site[i%3] + 20*r.random.Float64())
		})
		host := geom.NewCloud(xyz)
		host.Colors = build(3*n, func(int) float32 { return r.random.Float32() })
		cloud, err := tensor.NewCloud(ctx, put(r, xyz, n, 3), put(r, host.Colors, n, 3))
		r.must(err)

		checkCloud(r, "DropNonFinite", host, func(p geom.Vec3) (geom.Vec3, bool) { return p, p.IsFinite() })(cloud.DropNonFinite(ctx))
		box := geom.Box{Min: site.Add(geom.Vec3{5.001, 5, math.Inf(-1)}), Max: site.Add(geom.Vec3{15, 14.999, math.Inf(1)})}
		checkCloud(r, "Crop", host, func(p geom.Vec3) (geom.Vec3, bool) { return p, p.IsFinite() && box.Extend(p) == box })(cloud.Crop(ctx, box))
		linear := geom.Mat3{{0.1, 0.7, 0}, {0.3, 0.2, 1}, {0, 0.9, 2}}
		checkCloud(r, "Transform", host, func(p geom.Vec3) (geom.Vec3, bool) { return linear.Apply(p).Add(site), true })(cloud.Transform(ctx, linear, site))

		bounds, finite := host.Bounds()
		if got, err := cloud.Bounds(ctx); err != nil || got != bounds {
			r.Errorf("%d points have bounds %v and error %v, want %v", n, got, err, bounds)
		}
		var offsets geom.Vec3
		for i := range n {
			if p := host.Point(i); p.IsFinite() {
				offsets = offsets.Add(p.Sub(site))
			}
		}
		centroid, err := cloud.Centroid(ctx)
		miss := centroid.Sub(site).Sub(offsets.Scale(1 / float64(finite)))
		if (err != nil) != (n == 0) || (n > 0 && (!miss.IsFinite() || miss.Dot(miss) > 1e-18)) {
			r.Errorf("the centroid of %d points is off by %v, with error %v", n, miss, err)
		}
		r.must(cloud.Close())
		if failure(cloud.Bounds(ctx)) == nil || failure(cloud.Centroid(ctx)) == nil || failure(cloud.Crop(ctx, box)) == nil {
			r.Error("a closed cloud was used")
		}
	}
}

func TestCloudOperations(t *testing.T) {
	eachDevice(t, checkCloudOperations[float32], checkCloudOperations[float64])
}

func TestACloudKeepsItsAttributes(t *testing.T) {
	host := geom.NewCloud([]float32{1, 0, 0, 9, 0, 0, 2, 0, 0})
	host.Georeference = &geom.Georeference{WKT: "LOCAL_CS[]"}
	host.Attributes = []geom.NamedArray{
		{Name: "normals", Array: geom.NewArray([]float32{1, 0, 0, 0, 0, 1, 0, 1, 0}, 3, 3)}, {Name: "label", Array: geom.NewArray([]uint8{7, 8, 9}, 3)},
	}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		kept := func(c *tensor.Cloud, err error) *tensor.Cloud {
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = c.Close() })
			return c
		}
		ctx := t.Context()
		near := kept(kept(tensor.FromCloud(ctx, dev, host)).Crop(ctx, geom.Box{Max: geom.Vec3{5, 5, 5}}))
		for want, linear := range map[string]geom.Mat3{
			"[0 1 0 0 2 0] [0 1 0 -1 0 0] [7 9]": {{0, -1, 0}, {1, 0, 0}, {0, 0, 1}},
			"[1 0 0 2 0 0] [7 9]":                {{1, 0, 0}, {0, 1, 0}},
		} {
			got, err := geom.Collect(ctx, kept(near.Transform(ctx, linear, geom.Vec3{})))
			if err != nil {
				t.Fatal(err)
			}
			text := fmt.Sprint(got.Points.Data)
			for _, a := range got.Attributes {
				text += " " + fmt.Sprint(a.Data)
			}
			if strings.ReplaceAll(text, "-0", "0") != want || got.Georeference.WKT != host.Georeference.WKT {
				t.Errorf("got %s in %+v, want %s", text, got.Georeference, want)
			}
		}
	})
}
