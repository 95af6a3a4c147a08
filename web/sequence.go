package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/input"
	recording "github.com/voxcast/voxcast/internal/input/frames"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/scan"
	"github.com/voxcast/voxcast/internal/spatial/transform"
	"github.com/voxcast/voxcast/internal/viewer/script"
)

// SequenceOptions says how frames are placed and played. The zero value works.
type SequenceOptions struct {
	// Poses is a file that format.ReadTrajectory reads. It is paired with the frames by time if both it and their names
	// have one, and otherwise by order. Without it, each frame has the pose that it records, or stays where it is.
	Poses string
	// Calibration is KITTI's calib.txt, when the poses are those of its camera.
	Calibration string
	// Coordinates are those of the frames' points. By default each frame says so, or else they are the sensor's.
	Coordinates geom.Coordinates
	// FPS is the frames to a second. 0 takes it from the times in their names, or else is 10.
	FPS float64
}

const (
	defaultFPS, mostFPS = 10, 1000
	// A sequence is framed by so many points each of so many frames.
	overviewFrames, overviewPoints = 8, 8192
)

// AddSequence adds the clouds in a folder, or those that match a glob, as one layer that shows one of them at a time,
// in the order of the numbers in their names. The pages get a timeline to play it. It returns when the first frame shows.
// A frame that cannot be read is named to Options.Warn, and passed over.
func (h *Handler) AddSequence(ctx context.Context, folder string, options SequenceOptions) error {
	q, warnings, err := findSequence(folder, options, input.Reader{Columns: h.scene.options.Columns, CRS: h.scene.options.CRS})
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		h.scene.warn(warning)
	}
	p := newPlayer(h.scene, q)
	var first source
	if err := h.scene.surviving(func(dev *sharedDevice) (err error) {
		first, err = p.begin(ctx, dev.value)
		return err
	}); err != nil {
		return err
	}
	return h.scene.add(ctx, first)
}

// A sequence is the files of a recording, with their poses. It does not change.
type sequence struct {
	name   string
	frames []recording.Frame
	fps    float64
	reader input.Reader
	// A frame without a pose has the zero one.
	coordinates geom.Coordinates
}

func findSequence(folder string, options SequenceOptions, reader input.Reader) (_ *sequence, warnings []string, _ error) {
	if !(options.FPS == 0 || options.FPS >= 1.0/mostFPS && options.FPS <= mostFPS) {
		return nil, nil, fmt.Errorf("the rate is %g frames a second; give %g to %d, or 0 to have it chosen", options.FPS, 1.0/mostFPS, mostFPS)
	}
	found, _, err := input.Expand([]string{folder}, input.Wanted{Except: []string{options.Poses, options.Calibration}})
	if err != nil {
		return nil, nil, err
	}
	paths, others := ofCommonestFormat(found)
	if len(paths) < 2 {
		return nil, nil, fmt.Errorf("%s is not a folder of frames; give one with two or more, or a glob in quotes", folder)
	}
	pairing := reader.Fork()
	if len(others) > 0 {
		pairing.Warnf("left out %s in another format than the frames, such as %s", op.Counted(len(others), "file"), filepath.Base(others[0]))
	}
	paired, err := op.PosedFrames(pairing, input.Files(paths...), options.Poses, options.Calibration)
	if err != nil {
		return nil, nil, err
	}
	place, err := filepath.Abs(folder)
	if strings.ContainsAny(filepath.Base(place), "*?") {
		place = filepath.Dir(place)
	}
	q := &sequence{name: filepath.Base(place), frames: paired, reader: reader, coordinates: options.Coordinates}
	q.fps = cmp.Or(options.FPS, rateOf(recording.Times(input.Files(paths...))))
	return q, pairing.Warnings, err
}

// ofCommonestFormat leaves out the likes of a drive's times.txt.
func ofCommonestFormat(paths []string) (kept, others []string) {
	counts, commonest := map[string]int{}, ""
	for _, path := range paths {
		own := input.Extension(path)
		if counts[own]++; counts[own] > counts[commonest] {
			commonest = own
		}
	}
	for _, path := range paths {
		if input.Extension(path) == commonest {
			kept = append(kept, path)
		} else {
			others = append(others, path)
		}
	}
	return kept, others
}

// rateOf goes by the middle one of the gaps, so that a break in the recording does not slow it.
func rateOf(times []float64) float64 {
	var gaps []float64
	for i := 1; i < len(times); i++ {
		gaps = append(gaps, times[i]-times[i-1])
	}
	if slices.Sort(gaps); len(gaps) == 0 || gaps[len(gaps)/2] < 1.0/mostFPS {
		return defaultFPS
	}
	return max(1, 1/gaps[len(gaps)/2])
}

// placed is a frame's points in the world.
type placed struct {
	cloud  *geom.Cloud
	facts  facts
	origin *script.Origin
	// sensor is nil if its position is not known.
	sensor *geom.Vec3
}

// read works on the host. Its errors name the frame's file, and not its folder.
func (q *sequence) read(ctx context.Context, host *device.Device, index int) (placed, error) {
	frame := q.frames[index]
	file := source{name: filepath.Base(frame.Name), path: frame.Name}
	reader := q.reader.Fork()
	item, cloud, err := reader.Cloud(ctx, frame.Entry, input.Want{})
	if err = errors.Join(err, reader.Close()); err != nil {
		return placed{}, errors.New(file.explain(err))
	}
	path, err := filepath.Abs(frame.Name)
	read := placed{cloud: cloud, facts: facts{units: item.Units(ctx)}, origin: &script.Origin{Arguments: []string{path}}}
	if err == nil {
		err = read.place(ctx, host, scan.Scan{Pose: frame.Pose, Coordinates: q.coordinates}, stemOf(file.name))
	}
	if err != nil {
		return placed{}, errors.New(file.explain(err))
	}
	return read, nil
}

func (p *placed) place(ctx context.Context, host *device.Device, how scan.Scan, stem string) error {
	placement, err := how.Place(p.cloud)
	if err != nil && how.Pose == (geom.Pose{}) {
		return nil // Nothing says where else its points belong.
	} else if err != nil {
		return err
	}
	motion := placement.Motion()
	if p.sensor = &placement.Pose.Position; motion == (geom.Affine{Linear: geom.Identity()}) {
		return nil
	}
	held := outofcore.Hold(device.OnHost(host, p.cloud))
	defer held.Close()
	moved, err := transform.Cloud(ctx, held, motion)
	if err != nil {
		return err
	}
	defer moved.Close()
	turn, shift := anglesOf(motion.Linear), motion.Translation
	flags := []string{"--rotate=" + numbers(turn[:]...), "--translate=" + numbers(shift[:]...)}
	p.origin = &script.Origin{File: stem + "-placed.npz", Step: &script.Step{Verb: "transform", Inputs: []*script.Origin{p.origin}, Flags: flags}}
	p.cloud, err = moved.Read(ctx)
	return err
}

// anglesOf undoes geom.Rotation.
func anglesOf(m geom.Mat3) geom.Vec3 {
	x := math.Atan2(m[2][1], m[2][2])
	sin, cos := math.Sincos(x)
	y, z := math.Atan2(-m[2][0], math.Hypot(m[2][1], m[2][2])), math.Atan2(sin*m[0][2]-cos*m[0][1], cos*m[1][1]-sin*m[1][2])
	return geom.Vec3{x, y, z}.Scale(180 / math.Pi)
}

// overview samples frames from all along the sequence, so that one camera and one ramp suit them all.
// It passes over those that cannot be read, unless that is all of them.
func (q *sequence) overview(ctx context.Context, dev *engine.Device) (*layer.Series, error) {
	var failures []error
	var xyz []float64
	var kind geom.Frame
	count := min(overviewFrames, len(q.frames))
	for i := range count {
		frame, err := q.read(ctx, opaque.Unwrap(dev).Host(), i*(len(q.frames)-1)/max(1, count-1))
		if err != nil {
			failures = append(failures, err)
			continue
		}
		kind = frame.cloud.Frame
		// An odd stride does not keep to one of a LiDAR's beams.
		for row := 0; row < frame.cloud.Len(); row += frame.cloud.Len()/overviewPoints | 1 {
			point := frame.cloud.Point(row)
			xyz = append(xyz, point[:]...)
		}
	}
	if len(failures) == count {
		return nil, cmp.Or(ctx.Err(), failures[0])
	}
	sample := geom.NewCloud(xyz)
	sample.Frame = kind
	return layer.NewSeries(ctx, dev, sample)
}
