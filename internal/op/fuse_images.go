package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/host/progress"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/input/frames"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// primeSense is the camera of the first Kinect and its kin, with which most data sets were taken.
var primeSense = geom.Camera{Width: 640, Height: 480, Intrinsic: geom.Mat3{{525, 0, 319.5}, {0, 525, 239.5}, {0, 0, 1}}}

type intrinsicsFile struct{ geom.Camera }

func (f *intrinsicsFile) Load(_ context.Context, reader *input.Reader, path string) (err error) {
	f.Camera, err = reader.Given.ReadIntrinsics(path)
	return err
}

// colorImages are those of a folder or a glob, or arrays of one or several.
type colorImages struct{ paths []string }

func (c *colorImages) Load(_ context.Context, reader *input.Reader, path string) (err error) {
	if !reader.Given.HasArrays(path) {
		c.paths, err = frames.FindColors(path)
		return err
	}
	each := format.InMemory{}
	for _, arrays := range reader.Given.InMemory[path] {
		for _, image := range input.Unstack(arrays.Array, 3) {
			name := fmt.Sprintf("%s %d>", strings.TrimSuffix(path, ">"), len(c.paths)+1)
			c.paths, each[name] = append(c.paths, name), []geom.NamedArray{{Array: image}}
		}
	}
	reader.Given = reader.Given.With(input.Given{InMemory: each})
	return nil
}

func (*colorImages) files(path string) []string {
	paths, _ := frames.FindColors(path) // Load reports a fault.
	return paths
}

// isImage holds for a JPEG too, so that one is refused as a depth image and not as a cloud. An array is an image if it
// has more columns than a cloud can.
func (j *Job) isImage(entry input.Entry) bool {
	if arrays := j.Reader.Given.InMemory[entry.Name]; len(arrays) == 1 {
		return len(arrays[0].Shape) > 2 || len(arrays[0].Shape) == 2 && arrays[0].Shape[1] > mostColumns
	}
	return entry.Value == nil && hasAnyExtension(entry.Name, ".png", ".jpg", ".jpeg")
}

// readImages finds every fault that shows without decoding all of the frames.
func (o *fuseOptions) readImages(ctx context.Context, job *Job, entries []input.Entry) (err error) {
	lent := job.Reader.Given.InMemory
	first, err := frames.DepthHeader(lent, entries[0].Name)
	if err != nil {
		return err
	}
	camera, cameraWords := primeSense, "the usual PrimeSense camera"
	switch {
	case !o.Poses.File.IsGiven():
		return Usagef("fuse needs --poses FILE, since a depth image such as %s records no pose", entries[0].Name)
	case o.Poses.Calib.IsGiven() || o.Poses.Frame != "":
		return Usagef("--calib and --frame are for scans, and %s is a depth image; leave them out", entries[0].Name)
	case o.Camera.IsGiven():
		camera, cameraWords = o.Camera.Value.Camera, "the camera of "+o.Camera.Path
	case first.Width != camera.Width || first.Height != camera.Height:
		return Usagef("fuse needs --camera FILE.json with the intrinsics of %s, which is %dx%d; only 640x480 frames have a usual camera",
			entries[0].Name, first.Width, first.Height)
	default:
		job.Warnf("took the usual PrimeSense camera for 640x480 frames, with a focal length of 525 pixels; --camera gives another")
	}
	if o.frames, err = o.pair(job, entries); err != nil {
		return err
	}
	if o.fresh.Color = o.Color.IsGiven(); job.Reader.CRS != "" {
		if o.fresh.Georeference, _, err = crs.Assign(nil, job.Reader.CRS); err != nil {
			return err
		}
	}
	if o.DepthScale == 0 && frames.Times(entries) != nil {
		job.Warnf("took the depths for millimetres, but the frames are named as in TUM RGB-D, which needs --depth-scale 5000; give that, or --depth-scale 1000")
	}
	scale, farthest := cmp.Or(o.DepthScale, defaultDepthScale), cmp.Or(float64(o.DepthMax), math.Inf(1))
	o.images = &frames.Images{
		Frames: o.frames, InMemory: lent, HasFloats: frames.HasFloats(lent, entries[0].Name),
		Shared: fusion.Frame{Camera: camera, DepthScale: scale, DepthMax: min(farthest, (frames.Saturated-0.5)/scale)},
	}
	if o.images.HasFloats {
		o.images.Shared.DepthScale, o.images.Shared.DepthMax = cmp.Or(o.DepthScale, 1), min(farthest, math.MaxFloat32)
	}
	if err := o.images.CheckHeaders(ctx, cameraWords); err != nil {
		return err
	}
	return o.images.CheckRange(ctx, o.Size, farthest)
}

// The host's room over decodingShare is for frames that wait. The rest is left to the volume.
const decodingShare = 8

func (o *fuseOptions) fuseImages(ctx context.Context, job *Job, volume *fusion.Volume) error {
	camera := o.images.Shared.Camera
	if err := job.fit(memory.Need{
		Count: camera.Width * camera.Height, Each: frames.PixelBytes, What: "pixels of a frame", Remedy: memory.Say("scale the images and their camera down"),
	}); err != nil {
		return err
	}
	done := 0
	err := o.images.Decode(ctx, job.room()/decodingShare, func(batch []fusion.Frame) error {
		if err := volume.Integrate(ctx, batch...); err != nil {
			return fmt.Errorf("from %s on: %w", o.frames[done].Name, err)
		}
		done += len(batch)
		progress.Report(ctx, fusingStage, int64(done), int64(len(o.frames)))
		return nil
	})
	if refusal, ok := errors.AsType[*tsdf.TooLarge](err); ok {
		if refusal, err = o.forecast(ctx, job, tsdf.NewForecast(opaque.Unwrap(volume), refusal), o.frames[done:]); err == nil {
			err = fmt.Errorf("from %s on: %w with --depth-max; check --depth-scale too", o.frames[done].Name, refusal)
		}
	}
	return err
}

// forecast counts what the frames that were not fused would add, so that the advised size fits them too. Neighbouring
// frames see much the same, so a sample of a long recording will do.
func (o *fuseOptions) forecast(ctx context.Context, job *Job, forecast *tsdf.Forecast, rest []frames.Frame) (*tsdf.TooLarge, error) {
	const mostFrames = 256
	sample := frames.Images{Shared: o.images.Shared, InMemory: o.images.InMemory, HasFloats: o.images.HasFloats}
	for run := range slices.Chunk(rest, parallel.Blocks(len(rest), mostFrames)) {
		sample.Frames = append(sample.Frames, frames.Frame{Entry: run[0].Entry, Pose: run[0].Pose})
	}
	err := sample.Decode(ctx, job.room()/decodingShare, func(batch []fusion.Frame) error {
		inside := make([]tsdf.Frame, len(batch))
		for i, frame := range batch {
			inside[i] = tsdf.Frame(frame)
		}
		return forecast.Add(ctx, inside)
	})
	return forecast.Refusal(), err
}
