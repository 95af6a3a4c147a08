package fusion_test

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
	"github.com/voxcast/voxcast/internal/testkit/devicetest"
	"github.com/voxcast/voxcast/internal/testkit/meshtest"
	"github.com/voxcast/voxcast/voxel"
)

// floorScan returns rings on a floor that lies 1.5 below the sensor, from a radius of 2 on and so far apart.
func floorScan(rings int, apart float64) *geom.Cloud {
	var xyz []float64
	var colors []float32
	for ring := range rings {
		for column := range 720 {
			sin, cos := math.Sincos((float64(column) + 0.3) * math.Pi / 360)
			radius := 2 + apart*float64(ring)
			xyz, colors = append(xyz, radius*cos, radius*sin, -1.5), append(colors, 0.2, 0.4, 0.6)
		}
	}
	scan := geom.NewCloud(xyz)
	scan.Colors = colors
	return scan
}

func fuseScan(t *testing.T, volume *fusion.Volume, points *geom.Cloud, pose geom.Pose, maxRange float64) fusion.ScanSummary {
	t.Helper()
	counts, err := volume.IntegrateScan(t.Context(), voxel.Scan{Points: points, Pose: pose}, fusion.ScanOptions{MaxRange: maxRange})
	if err != nil {
		t.Fatal(err)
	}
	return counts
}

func TestRingsOnAFloorGiveItsDistanceBetweenThem(t *testing.T) {
	const size = 0.1
	tilted := geom.Pose{Rotation: geom.Mat3{{1, 0, 0}, {0, 0.8, -0.6}, {0, 0.6, 0.8}}, Position: onTheMap}
	devicetest.Each(t, func(t *testing.T, dev *engine.Device) {
		volume := volumeOfFrames(t, dev, fusion.Options{Size: size, Color: true})
		for range 2 {
			fuseScan(t, volume, floorScan(4, 5*size), tilted, 0)
		}
		host, between := samplesOf(t, volume), 0
		for i, weight := range host.Weight {
			p := tilted.Rotation.Transpose().Apply(host.Place(host.Blocks[i/tsdf.Samples], i%tsdf.Samples).Sub(onTheMap))
			radius, height := math.Hypot(p[0], p[1]), p[2]+1.5
			if radius > 2 && radius < 3.5 && math.Abs(height) < 1.8*size {
				if between++; weight != 2 {
					t.Fatalf("the weight at %v is %g", p, weight)
				}
			}
			if weight > 0 && (math.Abs(float64(host.Distance[i])-min(max(height, -host.Truncation), host.Truncation)) > size/100 || math.Abs(float64(host.Color[3*i+1])-0.4) > 1e-5 || radius < 2-3*size || radius > 3.5+3*size) {
				t.Fatalf("at %v the distance is %g and the green %g", p, host.Distance[i], host.Color[3*i+1])
			}
		}
		if want := math.Pi * (3.5*3.5 - 2*2) * 3.6 / size / size; math.Abs(float64(between)/want-1) > 0.02 {
			t.Errorf("%d samples lie between the rings, want %.0f", between, want)
		}
	})
}

func TestRingsFarApartLeaveNoHoles(t *testing.T) {
	const size = 0.1
	cpu := openDevice(t, engine.Options{Device: "cpu"})
	tilted := geom.Pose{Rotation: geom.Mat3{{1, 0, 0}, {0, 0.8, -0.6}, {0, 0.6, 0.8}}}
	for _, apart := range []float64{3 * size, 5 * size, 7 * size} {
		volume := volumeOfFrames(t, cpu, fusion.Options{Size: size})
		fuseScan(t, volume, floorScan(4, apart), tilted, 0)
		mesh, err := volume.Mesh(t.Context(), fusion.MeshOptions{})
		if err != nil {
			t.Fatal(err)
		}
		rim, err := meshtest.Rim(mesh)
		if err != nil || len(rim) == 0 {
			t.Fatalf("%d edges on the rim, and %v", len(rim), err)
		}
		for _, edge := range rim {
			p := tilted.Rotation.Transpose().Apply(mesh.Vertices.Point(int(edge[0])))
			if radius := math.Hypot(p[0], p[1]); radius > 2+2*size && radius < 2+3*apart-2*size {
				t.Errorf("rings %g apart leave a hole at %v", apart, p)
				break
			}
		}
	}
}

func TestBeamsWithoutAUsableReturnSayNothing(t *testing.T) {
	cpu, level := openDevice(t, engine.Options{Device: "cpu"}), geom.Pose{Rotation: geom.Identity()}
	clean, dirty := volumeOfFrames(t, cpu, fusion.Options{Size: 0.1}), volumeOfFrames(t, cpu, fusion.Options{Size: 0.1})
	fuseScan(t, clean, floorScan(3, 0.4), level, 0)
	// The fourth ring is withheld and the fifth too far.
	scan := geom.NewCloud(append(floorScan(5, 0.4).Points.Data.([]float64), 0, 0, 0, math.NaN(), 0, 0, 1, math.Inf(1), 1, 1e300, 0, 0))
	scan.Attributes = []geom.NamedArray{{Name: "withheld", Array: geom.NewArray(slices.Concat(make([]uint8, 3*720), bytes.Repeat([]uint8{1}, 720), make([]uint8, 724)), 3604)}}
	if counts := fuseScan(t, dirty, scan, level, 3.7); counts != (fusion.ScanSummary{Points: 3604, Dropped: 3, Withheld: 720, TooFar: 721}) {
		t.Errorf("the counts are %+v", counts)
	}
	for _, nothing := range []*geom.Cloud{floorScan(1, 0), geom.NewCloud([]float32{}), geom.NewCloud([]float32{1, 2, 3})} {
		fuseScan(t, dirty, nothing, level, 0)
	}
	if clean.Blocks() == 0 || !reflect.DeepEqual(samplesOf(t, clean), samplesOf(t, dirty)) {
		t.Error("the volumes differ")
	}
}

func TestBadScansAreRefused(t *testing.T) {
	cpu, level := openDevice(t, engine.Options{Device: "cpu"}), geom.Pose{Rotation: geom.Identity()}
	volume, good := volumeOfFrames(t, cpu, fusion.Options{Size: 0.1, Color: true}), floorScan(3, 0.4)
	fuseScan(t, volume, good, level, 0)
	before := samplesOf(t, volume)
	for want, scan := range map[string]voxel.Scan{
		"no pose":         {Points: good},
		"not a rotation":  {Points: good, Pose: geom.Pose{Rotation: geom.Mat3{{2, 0, 0}, {0, 1, 0}, {0, 0, 1}}}},
		"no colours":      {Points: &geom.Cloud{Points: good.Points}, Pose: level},
		"check the poses": {Points: good, Pose: geom.Pose{Rotation: level.Rotation, Position: geom.Vec3{1e12, 0, 0}}},
	} {
		if _, err := volume.IntegrateScan(t.Context(), scan, fusion.ScanOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if !reflect.DeepEqual(samplesOf(t, volume), before) {
		t.Error("the volume has changed")
	}
}
