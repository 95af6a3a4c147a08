package web

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/internal/viewer/wire"
	"github.com/voxcast/voxcast/raycast"
)

// The kinds of sensor.
const (
	lidarKind  = "lidar"
	cameraKind = "camera"
)

// reachWidth and reachHeight are the size of the map of what a LiDAR can see.
const reachWidth, reachHeight = 1024, 128

// setSensor shows a sensor, or none, together with its sweep. One that cannot sweep leaves the scene as it was.
func (s *scene) setSensor(ctx context.Context, sensor *wire.Sensor) error {
	if err := s.sweeping.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.sweeping.Release(1)
	if sensor != nil && sensor.Kind == cameraKind {
		sensor.Position = sensor.Camera.Eye
	}
	frame, err := s.sweep(ctx, sensor)
	if err == nil {
		s.update(func() { s.sensor, s.news.sweep = sensor, &[]wire.Parts{frame} })
	}
	return err
}

// sweepAgain follows a change of model.
func (s *scene) sweepAgain() {
	if s.sweeping.Acquire(s.life, 1) != nil {
		return
	}
	defer s.sweeping.Release(1)
	latest := s.latest()
	if latest.sweep == nil {
		return
	}
	frame, err := s.sweep(s.life, latest.header.Sensor)
	if err != nil {
		frame = failure(fmt.Errorf("the sensor cannot sweep: %w", s.withoutPaths(err))).encoded(0).parts
	}
	s.post(func(n *news) { n.sweep = &[]wire.Parts{frame} })
}

func (s *scene) sweep(ctx context.Context, sensor *wire.Sensor) (wire.Parts, error) {
	header := &wire.Sweep{Envelope: wire.Envelope{Type: "sweep"}, Sensor: sensor}
	if sensor == nil {
		return wire.Encode(header, wire.NewArray[float32]("range", nil), wire.NewArray[float32]("offset", nil))
	}
	var arrays []wire.Array
	started := time.Now()
	err := s.turns.First(func() error {
		return s.withModel(func(m *model) (err error) {
			header.Model = m.header.Model
			arrays, err = s.sweepModel(ctx, m, header)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	header.Seconds = time.Since(started).Seconds()
	return wire.Encode(header, arrays...)
}

func (s *scene) sweepModel(ctx context.Context, m *model, header *wire.Sweep) ([]wire.Array, error) {
	var scene *raycast.Scene
	if m.built != nil {
		var err error
		if scene, err = m.built.Scene(ctx); err != nil {
			return nil, err
		}
	} else {
		empty, err := raycast.NewScene(ctx, m.device.value)
		if err != nil {
			return nil, err
		}
		defer func() { _ = empty.Close() }() // It holds nothing.
		scene = empty
	}
	switch sensor := header.Sensor; sensor.Kind {
	case lidarKind:
		return sweepLidar(ctx, scene, m.header.Up, m.inUnits(sensor), header)
	case cameraKind:
		view, err := viewWithin(sensor.Camera, s.limits.ImageSide, s.limits.SensorPixels)
		if err != nil {
			return nil, err
		}
		return sweepCamera(ctx, scene, view, header)
	default:
		return nil, fmt.Errorf("there is no sensor of the kind %.40q; choose %s or %s", sensor.Kind, lidarKind, cameraKind)
	}
}

// inUnits gives a LiDAR without a range its model's, if the layers' unit is not the metre that models are stated in.
func (m *model) inUnits(sensor *wire.Sensor) *wire.Sensor {
	at := slices.IndexFunc(m.shown, func(p part) bool { return p.facts.units.Horizontal.Metres > 0 })
	if sensor == nil || sensor.Range != 0 || at < 0 || m.shown[at].facts.units.Horizontal.Metres == 1 {
		return sensor
	}
	lidar, err := geom.LidarPreset(sensor.Model)
	if err != nil {
		return sensor // It is a camera, or its sweep will say what is wrong.
	}
	converted := *sensor
	converted.Range = math.Round(1000*lidar.MaxRange/m.shown[at].facts.units.Horizontal.Metres) / 1000
	return &converted
}

// lidarAxes returns a LiDAR's forward, left and up.
func lidarAxes(up geom.Vec3, sensor *wire.Sensor) geom.Mat3 {
	sin, cos := math.Sincos(sensor.Tilt * math.Pi / 180)
	return geom.Mat3{{cos, 0, sin}, {0, 1, 0}, {-sin, 0, cos}}.Mul(picture.LevelAxes(up, sensor.Yaw))
}

func sweepLidar(ctx context.Context, scene *raycast.Scene, up geom.Vec3, sensor *wire.Sensor, header *wire.Sweep) ([]wire.Array, error) {
	lidar, err := geom.LidarPreset(sensor.Model)
	if err != nil {
		return nil, err
	}
	if sensor.Range < 0 || sensor.Range > math.MaxFloat32 {
		return nil, fmt.Errorf("the range is %g; give a positive number, or 0 for the model's", sensor.Range)
	}
	axes := lidarAxes(up, sensor)
	lidar.Pose = geom.Pose{Rotation: axes.Transpose(), Position: sensor.Position}
	lidar.MaxRange = cmp.Or(sensor.Range, lidar.MaxRange)
	header.MaxRange = lidar.MaxRange
	slices.Reverse(lidar.Beams) // A preset's first ring is its lowest, and an image's first row its highest.
	cloud, err := scene.Scan(ctx, lidar)
	if err != nil {
		return nil, err
	}
	header.Width, header.Height, header.Returns = lidar.Columns, len(lidar.Beams), cloud.Len()
	for _, beam := range lidar.Beams {
		header.Elevations = append(header.Elevations, beam.Elevation)
	}
	rings, columns, ranges := attributeOf[uint16](cloud, "ring"), attributeOf[uint32](cloud, "column"), attributeOf[float32](cloud, "range")
	image := slices.Repeat([]float32{float32(math.Inf(1))}, header.Width*header.Height)
	offsets := make([]float32, 0, 3*cloud.Len())
	for i, distance := range ranges {
		image[int(rings[i])*header.Width+int(columns[i])] = distance
		offsets = appendOffset(offsets, cloud.Point(i), lidar.Pose.Position)
	}
	header.ReachRotation = picture.LevelAxes(axes[2], 0)
	lidar.Pose.Rotation = header.ReachRotation.Transpose()
	reach, err := castReach(ctx, scene, lidar, header)
	header.Rays = len(image) + len(reach)
	return []wire.Array{wire.NewArray("range", image), wire.NewArray("offset", offsets), wire.NewArray("reach", reach)}, err
}

func attributeOf[T geom.Element](cloud *geom.Cloud, name string) []T {
	values, _ := cloud.Attribute(name)
	return values.Data.([]T)
}

// castReach returns how far the LiDAR sees through the middle of each cell of a map that is denser than its beams.
func castReach(ctx context.Context, scene *raycast.Scene, lidar geom.Lidar, header *wire.Sweep) ([]float32, error) {
	top, bottom := slices.Max(header.Elevations), slices.Min(header.Elevations)
	header.ReachWidth, header.ReachHeight, header.ReachTop, header.ReachBottom = reachWidth, reachHeight, top, bottom
	lidar.Columns, lidar.Beams = reachWidth, make([]geom.Beam, reachHeight)
	for row := range lidar.Beams {
		lidar.Beams[row] = geom.Beam{Elevation: top + (bottom-top)*(float64(row)+0.5)/reachHeight, Azimuth: 360 * 0.5 / reachWidth}
	}
	hits, err := scene.Cast(ctx, raycast.FromLidar(lidar), raycast.CastOptions{Window: raycast.Window{TFar: &lidar.MaxRange}, Fields: raycast.FieldT})
	if err != nil {
		return nil, err
	}
	for i, t := range hits.T {
		hits.T[i] = min(t, float32(lidar.MaxRange))
	}
	return hits.T, nil
}

func sweepCamera(ctx context.Context, scene *raycast.Scene, view picture.View, header *wire.Sweep) ([]wire.Array, error) {
	hits, err := scene.Cast(ctx, view.Rays(), raycast.CastOptions{Fields: raycast.FieldT})
	if err != nil {
		return nil, err
	}
	offsets := make([]float32, 0, 3*len(hits.T))
	for i, t := range hits.T {
		if picture.IsHit(t) {
			origin, direction := view.Ray(float64(i%view.Width)+0.5, float64(i/view.Width)+0.5)
			offsets = appendOffset(offsets, origin.Add(direction.Scale(float64(t))), header.Sensor.Position)
		}
	}
	header.Width, header.Height, header.Rays, header.Returns = view.Width, view.Height, len(hits.T), len(offsets)/3
	return []wire.Array{wire.NewArray("range", hits.T), wire.NewArray("offset", offsets)}, nil
}
