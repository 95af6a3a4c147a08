package tsdf

import (
	"context"
	"fmt"
	"math"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
)

// Integrate fuses valid frames, in their order.
func (v *Volume) Integrate(ctx context.Context, frames []Frame) error {
	if v.Device.GPU != nil {
		return fmt.Errorf("depth frames on a GPU are %w", gpu.ErrUnsupported)
	}
	for i := range frames {
		if err := v.integrateOnCPU(ctx, &frames[i]); err != nil {
			return err
		}
	}
	return nil
}

func (v *Volume) integrateOnCPU(ctx context.Context, f *Frame) error {
	c := f.Camera
	v.Anchor(c.Eye)
	var touched Directory
	unproject := c.Unprojection()
	for y := 0; y < c.Height; y += 4 {
		for x := 0; x < c.Width; x += 4 {
			d := f.depth(y*c.Width + x)
			ray := unproject.Apply(geom.Vec3{float64(x) + 0.5, float64(y) + 0.5, 1})
			for step := 0.0; d > 0 && step < 4; step++ {
				p := c.Eye.Sub(v.Origin).Add(ray.Scale(d + v.Truncation*(step/1.5-1))).Scale(1 / v.Edge())
				touched.insert(Block{int32(math.Floor(p[0])), int32(math.Floor(p[1])), int32(math.Floor(p[2]))})
			}
		}
	}
	slots, err := v.Add(ctx, touched.Blocks)
	if err != nil {
		return err
	}
	project := c.Intrinsic.Mul(c.Rotation)
	parallel.Do(len(slots), func(i int) {
		corner := v.Corner(touched.Blocks[i]).Sub(c.Eye)
		for s := range Samples {
			p := project.Apply(corner.Add(geom.Vec3{float64(s % Side), float64(s / Side % Side), float64(s / Side / Side)}.Scale(v.Size)))
			x, y := p[0]/p[2], p[1]/p[2]
			if !(p[2] > 0 && x >= 0 && y >= 0 && x < float64(c.Width) && y < float64(c.Height)) {
				continue
			}
			pixel, at := int(y)*c.Width+int(x), int(slots[i])*Samples+s
			d := f.depth(pixel)
			if d == 0 || d-p[2] < -v.Truncation {
				continue
			}
			v.Weight.Host[at]++
			share := 1 / v.Weight.Host[at]
			v.Distance.Host[at] += (float32(min(d-p[2], v.Truncation)) - v.Distance.Host[at]) * share
			for k := range v.channels() {
				v.Color.Host[3*at+k] += (float32(f.Color[3*pixel+k])/255 - v.Color.Host[3*at+k]) * share
			}
		}
	})
	return nil
}
