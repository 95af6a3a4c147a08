package cli

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/op/hitfile"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/raycast"
)

// lidarFlags holds zero values for the flags that were not given.
type lidarFlags struct {
	model                              string
	columns                            int
	heading, minRange, maxRange, noise *float64
	seed                               *uint64
}

func (l *lidarFlags) register(flags *pflag.FlagSet) {
	flags.Func("lidar", "sweep with the LiDAR `MODEL`: "+lidarChoices(), into(&l.model, parsePath))
	flags.Func("heading", "turn the LiDAR's forward `DEG` degrees from x, anticlockwise from above (default 0)", into(&l.heading, optional(parseFinite)))
	flags.Func("lidar-columns", "each beam fires `N` times in one turn (default: the model's)", into(&l.columns, wholeUpTo(geom.MaxImageSide)))
	flags.Func("min-range", "the LiDAR has no return nearer than `R` (default: the model's)", into(&l.minRange, optional(parseLength)))
	flags.Func("max-range", "the LiDAR has no return beyond `R`; inf for no limit (default: the model's)", into(&l.maxRange, optional(parseDistance)))
	flags.Func("noise", "the standard deviation `S` of the LiDAR's error in range (default 0)", into(&l.noise, optional(parseLength)))
	flags.Func("seed", "the same `N` gives the same noise (default 0)", into(&l.seed, optional(parseSeed)))
}

func lidarChoices() string {
	return strings.Join(geom.LidarPresets(), ", ") + ", or a file of beam angles"
}

func parseSeed(text string) (uint64, error) {
	seed, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return 0, errors.New("give a whole number that is 0 or more")
	}
	return seed, nil
}

func (f castFlags) checkLidar() error {
	switch camera, lidar := f.camera, f.lidar; {
	case camera != cameraFlags{eye: camera.eye, target: camera.target, up: camera.up}:
		return usagef("--lidar is not a camera; leave out --camera, --projection, --fov, --pixel-size and --image")
	case lidar.heading != nil && camera.target != nil:
		return usagef("--heading and --target both turn the LiDAR; use one or the other")
	case lidar.minRange != nil && f.near != nil, lidar.maxRange != nil && f.far != nil:
		return usagef("with --lidar, --tnear is --min-range and --tfar is --max-range; use one or the other")
	case valueOr(f.near, 0) < 0:
		return usagef("with --lidar, --tnear is --min-range; give 0 or more")
	case !f.scans() && (lidar.noise != nil || lidar.seed != nil):
		return usagef("--noise and --seed are for the LiDAR's returns; leave them out with --query %s", f.query)
	}
	return nil
}

// readLidar returns the model with the flags' changes, but not yet in its place.
func (f castFlags) readLidar() (geom.Lidar, error) {
	lidar, err := geom.LidarPreset(f.lidar.model)
	if err != nil {
		if _, err := os.Stat(f.lidar.model); err != nil && filepath.Ext(f.lidar.model) == "" {
			return lidar, usagef("--lidar %s is neither a model nor a file; give %s", f.lidar.model, lidarChoices())
		}
		if lidar, err = format.ReadLidar(f.lidar.model); err != nil {
			return lidar, err
		}
	}
	lidar.Columns = cmp.Or(f.lidar.columns, lidar.Columns)
	lidar.Noise, lidar.Seed = valueOr(f.lidar.noise, 0), valueOr(f.lidar.seed, 0)
	lidar.MinRange = valueOr(cmp.Or(f.lidar.minRange, f.near), lidar.MinRange)
	lidar.MaxRange = valueOr(cmp.Or(f.lidar.maxRange, f.far), cmp.Or(lidar.MaxRange, math.Inf(1)))
	if lidar.MaxRange <= lidar.MinRange {
		return lidar, usagef("the LiDAR's range would run from %g to %g; give a --max-range above its --min-range", lidar.MinRange, lidar.MaxRange)
	}
	if math.IsInf(lidar.MaxRange, 1) {
		lidar.MaxRange = 0
	}
	return lidar, nil
}

// placeLidar stands it level, as a panorama does.
func (f castFlags) placeLidar(lidar geom.Lidar, sceneUp geom.Vec3, scene geom.Box) (geom.Lidar, error) {
	level, err := f.camera.panorama(sceneUp, scene)
	if err != nil {
		return lidar, err
	}
	left, up, forward := level.Rotation[0].Scale(-1), level.Rotation[1].Scale(-1), level.Rotation[2]
	axes := geom.Mat3{forward, left, up}
	if f.lidar.heading != nil {
		axes = picture.LevelAxes(up, *f.lidar.heading)
	}
	lidar.Pose = geom.Pose{Rotation: axes.Transpose(), Position: level.Eye}
	if err := lidar.Validate(); err != nil {
		return lidar, usagef("--lidar: %w", err)
	}
	return lidar, nil
}

func rangeWindow(lidar geom.Lidar) raycast.Window {
	window := raycast.Window{TNear: lidar.MinRange}
	if lidar.MaxRange > 0 {
		window.TFar = &lidar.MaxRange
	}
	return window
}

// scan answers with a LiDAR's returns: a cloud, or for an archive the arrays of a first hit as well.
func (a *app) scan(ctx context.Context, scene *raycast.Scene, input castInput, output string) (rayAnswer, error) {
	cloud, err := scene.Scan(ctx, input.sensor.(geom.Lidar))
	if err != nil {
		return rayAnswer{}, err
	}
	attributes := map[string]geom.Array{}
	for _, attribute := range cloud.Attributes {
		attributes[attribute.Name] = attribute.Array
	}
	ranges := attributes["range"].Data.([]float32)
	if slices.Contains(ranges, 0) {
		a.warnf("the LiDAR stands on a surface or inside a voxel, which gives returns at range 0; move it with --eye")
	}
	if !hasExtension(output, ".npz") {
		a.warnOfLosses(output, cloud)
		return rayAnswer{output: cloud, hits: cloud.Len()}, nil
	}
	hits, err := firstHits(ctx, scene, input, raycast.Window{})
	if err != nil {
		return rayAnswer{}, err
	}
	arrays := []geom.NamedArray{{Name: "points", Array: cloud.Points}}
	if cloud.HasColor() {
		arrays = append(arrays, named("colors", cloud.Colors, cloud.Len(), 3))
	}
	for _, name := range []string{"ring", "column", "range"} {
		arrays = append(arrays, geom.NamedArray{Name: name, Array: attributes[name]})
	}
	keepReturns(hits, attributes["ring"].Data.([]uint16), attributes["column"].Data.([]uint32), ranges)
	return rayAnswer{output: append(hitfile.Arrays(hits, input.hasGrid()), arrays...), hits: cloud.Len()}, nil
}

// keepReturns makes hits the range image of a sweep: each return has its range, and every other ray misses.
func keepReturns(hits *raycast.Hits, rings []uint16, columns []uint32, ranges []float32) {
	hits.T = slices.Repeat([]float32{float32(math.Inf(1))}, len(hits.T))
	for i, distance := range ranges {
		hits.T[int(rings[i])*hits.Shape[1]+int(columns[i])] = distance
	}
	for i, t := range hits.T {
		if picture.IsHit(t) {
			continue
		}
		hits.GeometryIDs[i], hits.PrimitiveIDs[i] = raycast.InvalidID, raycast.InvalidID
		clear(hits.PrimitiveUVs[2*i:][:2])
		clear(hits.Normals[3*i:][:3])
		if len(hits.VoxelIndex) > 0 {
			copy(hits.VoxelIndex[3*i:], []int32{-1, -1, -1})
		}
	}
}
