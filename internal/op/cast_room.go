package op

import (
	"fmt"

	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/op/hitfile"
	"github.com/voxcast/voxcast/internal/trace"
)

// need is that of the answers. A list is taken to have a few hits a ray, and is checked again once they are counted.
func (o *castOptions) need() memory.Need {
	shape := o.rays.Shape()
	need := memory.Need{Count: product(shape), What: "rays", Remedy: memory.AtATime}
	switch need.Each = map[string]int{"count": 4, "occluded": 1, "list": trace.ListedRayBytes}[o.Query]; {
	case o.scans():
		need.Each = trace.ScanBytes
	case o.Query == "hit":
		need.Each = trace.Fields(hitfile.Fields(o.scene.Has(Cloud | Grid))).Bytes()
	case o.Query == "list":
		need.Later = 4 + 4*trace.ListedHitBytes
	}
	switch {
	case o.Lidar.Model.IsGiven():
		need.Remedy = func(most int) string { return fmt.Sprintf("use --lidar-columns %d", max(1, most/shape[0])) }
	case o.sensor != nil:
		need.Remedy = o.Camera.smallerImage(shape[1], shape[0])
	}
	return need
}
