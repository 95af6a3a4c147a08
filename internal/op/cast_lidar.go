package op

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

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/op/hitfile"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/raycast"
)

// lidarOptions holds zero values for the flags that were not given.
type lidarOptions struct {
	Model    Data[lidarModel] `flag:"lidar"`
	Heading  *float64         `flag:"heading" help:"point the LiDAR {DEG} degrees anticlockwise from the x axis, as seen from above (default 0)"`
	Columns  int              `flag:"lidar-columns" min:"1" max:"16384" help:"fire each of the LiDAR's beams {N} times in one turn (default: the model's)"`
	MinRange *float64         `flag:"min-range" number:"length" help:"drop the LiDAR's returns that are nearer than {R} (default: the model's)"`
	MaxRange *float64         `flag:"max-range" number:"any" help:"drop the LiDAR's returns that are farther than {R}; give inf for no limit (default: the model's)"`
	Noise    *float64         `flag:"noise" number:"length" help:"add Gaussian noise with the standard deviation {S} to the LiDAR's ranges (default 0)"`
	Seed     *seed            `flag:"seed" help:"the seed {N} of the LiDAR's noise (default 0)"`
	Frame    string           `flag:"frame" oneof:"world sensor" help:"the {KIND} of coordinates for the LiDAR's returns: world, or sensor (x forward, y left, z up); the default is world"`
}

// lidarModel is a preset, or a file of beam angles.
type lidarModel struct{ geom.Lidar }

func (*lidarModel) files(name string) []string {
	if _, err := geom.LidarPreset(name); err == nil {
		return nil
	}
	return []string{name}
}

func (m *lidarModel) Load(_ context.Context, reader *input.Reader, name string) (err error) {
	if m.Lidar, err = geom.LidarPreset(name); err == nil {
		return nil
	}
	if _, err := os.Stat(name); err != nil && filepath.Ext(name) == "" && !reader.Given.Has(name) {
		return Usagef("--lidar %s is neither a model nor a file; give %s", name, lidarChoices())
	}
	m.Lidar, err = reader.Given.ReadLidar(name)
	return err
}

func lidarChoices() string {
	return strings.Join(geom.LidarPresets(), ", ") + ", or a file of beam angles"
}

type seed uint64

func (s *seed) UnmarshalText(text []byte) error {
	value, err := strconv.ParseUint(string(text), 10, 64)
	if *s = seed(value); err != nil {
		return errors.New("give a whole number that is 0 or more")
	}
	return nil
}

func (o *castOptions) checkLidar() error {
	switch camera, lidar := o.Camera, o.Lidar; {
	case camera != cameraOptions{Eye: camera.Eye, Target: camera.Target, Up: camera.Up}:
		return Usagef("--lidar is not a camera; leave out --camera, --projection, --fov, --pixel-size and --image")
	case lidar.Heading != nil && camera.Target != nil:
		return Usagef("--heading and --target both turn the LiDAR; use one or the other")
	case lidar.MinRange != nil && o.Near != nil, lidar.MaxRange != nil && o.Far != nil:
		return Usagef("with --lidar, --tnear is --min-range and --tfar is --max-range; use one or the other")
	case valueOr(o.Near, 0) < 0:
		return Usagef("with --lidar, --tnear is --min-range; give 0 or more")
	case !o.scans() && (lidar.Noise != nil || lidar.Seed != nil || lidar.Frame != ""):
		return Usagef("--noise, --seed and --frame are for the LiDAR's returns; leave them out with --query %s", o.Query)
	}
	return nil
}

// Prepare makes the flags' changes to the LiDAR's model.
func (o *castOptions) Prepare(*Job) error {
	if !o.Lidar.Model.IsGiven() {
		return nil
	}
	lidar := o.Lidar.Model.Value.Lidar
	lidar.Columns = cmp.Or(o.Lidar.Columns, lidar.Columns)
	lidar.Noise, lidar.Seed = valueOr(o.Lidar.Noise, 0), uint64(valueOr(o.Lidar.Seed, 0))
	lidar.MinRange = valueOr(cmp.Or(o.Lidar.MinRange, o.Near), lidar.MinRange)
	lidar.MaxRange = valueOr(cmp.Or(o.Lidar.MaxRange, o.Far), cmp.Or(lidar.MaxRange, math.Inf(1)))
	if lidar.MaxRange <= lidar.MinRange {
		return Usagef("the LiDAR's range would run from %g to %g; give a --max-range above its --min-range", lidar.MinRange, lidar.MaxRange)
	}
	if math.IsInf(lidar.MaxRange, 1) {
		lidar.MaxRange = 0
	}
	o.lidar = lidar
	return nil
}

// placeLidar stands it level, as a panorama does.
func (o *castOptions) placeLidar(lidar geom.Lidar, sceneUp geom.Vec3, scene geom.Box) (geom.Lidar, error) {
	level, err := o.Camera.panorama(sceneUp, scene)
	if err != nil {
		return lidar, err
	}
	left, up, forward := level.Rotation[0].Scale(-1), level.Rotation[1].Scale(-1), level.Rotation[2]
	axes := geom.Mat3{forward, left, up}
	if o.Lidar.Heading != nil {
		axes = picture.LevelAxes(up, *o.Lidar.Heading)
	}
	lidar.Pose = geom.Pose{Rotation: axes.Transpose(), Position: level.Eye}
	if err := lidar.Validate(); err != nil {
		return lidar, Usagef("--lidar: %w", err)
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

// returnAttributes are those that an archive keeps of a LiDAR's returns, and so those that the next step gets.
var returnAttributes = []string{"ring", "column", "range"}

// Columns allows for colours, which depend on the scene.
func (*castOptions) Columns(*Job, *geom.Cloud) (*geom.Cloud, error) {
	returns := geom.NewCloud([]float64{})
	returns.Colors = []float32{}
	returns.Attributes = []geom.NamedArray{named("ring", []uint16{}, 0), named("column", []uint32{}, 0), named("range", []float32{}, 0)}
	return returns, nil
}

// narrow makes returns float32, as PCD's readers want them, where they have no more true digits than that.
// A scene of float32 has no more unless it lies at map coordinates.
func (o *castOptions) narrow(returns *geom.Cloud) {
	const harmless, harmlessInFloat32 = 1e-4, 2e-3
	limit := harmlessInFloat32
	if slices.ContainsFunc(o.scene, func(item *input.Item) bool { return isFloat64(item.Schema.Points) }) {
		limit = harmless
	}
	moved, _ := record.Float32Error(returns)
	if doubles, ok := returns.Points.Data.([]float64); ok && moved <= limit {
		singles := make([]float32, len(doubles))
		for i, value := range doubles {
			singles[i] = float32(value)
		}
		returns.Points.Data = singles
	}
}

// scan answers with a LiDAR's returns: a cloud, or for an archive the arrays of a first hit as well.
func (o *castOptions) scan(ctx context.Context, job *Job, scene *raycast.Scene) (rayAnswer, error) {
	cloud, err := scene.Scan(ctx, o.sensor.(geom.Lidar))
	if err != nil {
		return rayAnswer{}, err
	}
	if coordinates[o.Lidar.Frame] == geom.SensorCoordinates {
		moveToSensor(cloud)
	}
	attributes := map[string]geom.Array{}
	for _, attribute := range cloud.Attributes {
		attributes[attribute.Name] = attribute.Array
	}
	ranges := attributes["range"].Data.([]float32)
	if slices.Contains(ranges, 0) {
		job.Warnf("the LiDAR stands on a surface or inside a voxel, which gives returns at range 0; move it with --eye")
	}
	if !job.IsLast {
		cloud.Attributes = slices.DeleteFunc(cloud.Attributes, func(a geom.NamedArray) bool { return !slices.Contains(returnAttributes, a.Name) })
	}
	if input.HasExtension(job.Output, ".pcd") {
		o.narrow(cloud)
	}
	if !job.givesArchive() {
		return rayAnswer{output: cloud, hits: cloud.Len()}, nil
	}
	hits, err := o.firstHits(ctx, scene, raycast.Window{})
	if err != nil {
		return rayAnswer{}, err
	}
	arrays, err := format.Metadata(cloud)
	if err != nil {
		return rayAnswer{}, err
	}
	arrays = append(arrays, geom.NamedArray{Name: "points", Array: cloud.Points})
	if cloud.HasColor() {
		arrays = append(arrays, named("colors", cloud.Colors, cloud.Len(), 3))
	}
	for _, name := range returnAttributes {
		arrays = append(arrays, geom.NamedArray{Name: name, Array: attributes[name]})
	}
	keepReturns(hits, attributes["ring"].Data.([]uint16), attributes["column"].Data.([]uint32), ranges)
	return rayAnswer{output: append(hitfile.Arrays(hits, o.scene.Has(Cloud|Grid)), arrays...), hits: cloud.Len()}, nil
}

// moveToSensor takes a sweep from the world's coordinates to its sensor's.
func moveToSensor(sweep *geom.Cloud) {
	pose := sweep.Viewpoint.Pose
	axes := pose.Rotation.Transpose()
	for point := range slices.Chunk(sweep.Points.Data.([]float64), 3) {
		*(*geom.Vec3)(point) = axes.Apply(geom.Vec3(point).Sub(pose.Position))
	}
	sweep.Viewpoint, sweep.Georeference = &geom.Viewpoint{Pose: pose, Coordinates: geom.SensorCoordinates}, nil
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
