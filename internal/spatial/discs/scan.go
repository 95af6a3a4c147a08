package discs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/downsample"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/scan"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// farthestReturn, in voxels, is where float32 still places a point within a thirtieth of one.
const farthestReturn = 1 << 19

// scanReach is how far a return looks for the next ring, in voxels.
const scanReach = 12

var scanSizing = sizing{
	K: 24, Scale: 1, IsScan: 1, LeastRadius: leastRadius, MostRadius: scanReach, Spread: 1,
	LeastCosine: 0.05, LeastWidth: 0.03, Smooth: 0.2, MostRoughness: 1.3,
}

var scanOverhang = overhang{Voxels: 0.3, Share: 0.2}

// ScanCounts are fusion.ScanSummary.
type ScanCounts struct{ Points, Dropped, Withheld, TooFar int }

// FuseScan adds a valid scan to a volume, as one observation. Returns beyond maxRange say nothing.
func FuseScan(ctx context.Context, v *tsdf.Volume, s scan.Scan, maxRange float64) (ScanCounts, error) {
	r := returns{size: v.Size, maxRange: min(maxRange, farthestReturn*v.Size), isColored: v.Colored, hostMemory: v.Device.HostMemory}
	if err := s.EachPiece(ctx, r.add); err != nil || len(r.xyz) == 0 {
		return r.ScanCounts, err
	}
	v.Anchor(r.sensor)
	origin := r.sensor.Sub(v.Origin).Scale(1 / v.Size)
	if err := checkReach(origin); err != nil {
		return r.ScanCounts, err
	}
	host := geom.NewCloud(r.xyz)
	host.Colors = r.colors
	all, err := outofcore.Open3D(ctx, v.Device, host)
	if err != nil {
		return r.ScanCounts, err
	}
	defer all.Close()
	thinned, _, err := downsample.Cloud(ctx, all, downsample.Options{Size: 1, Cells: downsample.WorldCells})
	if err != nil {
		return r.ScanCounts, err
	}
	defer thinned.Close()
	whole, err := thinned.Whole(ctx)
	if err != nil {
		return r.ScanCounts, err
	}
	defer whole.Close()
	c := cover{origin: origin, scale: 1, overhang: scanOverhang}
	if c.discs, err = scanSizing.discsOf(ctx, whole, nil, scanReach); err != nil {
		return r.ScanCounts, err
	}
	if c.points, err = whole.View(ctx); err != nil {
		return r.ScanCounts, err
	}
	return r.ScanCounts, c.fuse(ctx, v)
}

// returns collects those of a scan, in voxels from the sensor and along the world's axes.
type returns struct {
	size, maxRange float64
	isColored      bool
	hostMemory     int64

	ScanCounts
	sensor      geom.Vec3
	xyz, colors []float32
}

func (r *returns) add(piece *scan.Piece) error {
	if r.isColored && !piece.HasColor() && piece.Len() > 0 {
		return errors.New("it has no colours, but the volume does; give colours with every scan or with none")
	}
	if count := len(r.xyz)/3 + piece.Len(); 3*count > cap(r.xyz) {
		if err := (memory.Need{Count: count, Each: 32, What: "returns of one scan", Remedy: memory.Say("downsample it first")}).Check(r.hostMemory); err != nil {
			return err
		}
		r.xyz = slices.Grow(r.xyz, 3*piece.Len())
	}
	r.sensor, r.Points = piece.Pose.Position, r.Points+piece.Len()
	for row := range piece.Len() {
		point := piece.Point(row)
		switch beam := piece.ToWorld(point).Sub(r.sensor); {
		case piece.IsWithheld(row):
			r.Withheld++
		case !piece.IsReturn(point):
			r.Dropped++
		case !(beam.Length() <= r.maxRange):
			r.TooFar++
		default:
			r.xyz = append(r.xyz, float32(beam[0]/r.size), float32(beam[1]/r.size), float32(beam[2]/r.size))
			if r.isColored {
				r.colors = append(r.colors, piece.Colors[3*row:][:3]...)
			}
		}
	}
	return nil
}

// checkReach reports a place, in voxels from a volume's origin, around which a scan's blocks would have no coordinates.
func checkReach(place geom.Vec3) error {
	if most := float64(tsdf.MaxBlock*tsdf.Side - 2*farthestReturn); !(place.Length() < most) {
		return fmt.Errorf("it lies %.3g voxels from where the volume began, which can reach %.3g; check the poses", place.Length(), most)
	}
	return nil
}
