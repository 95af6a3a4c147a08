package op

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/host/progress"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/render/picture"
)

type flightFile struct{ picture.Path }

func (f *flightFile) Load(_ context.Context, reader *input.Reader, path string) error {
	if reader.Given.Has(path) {
		return fmt.Errorf("%s: a fly-through is read from a file; give its path", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%s: %w; check --path", path, errors.Unwrap(err))
	}
	f.Path, err = picture.ReadPath(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (o *renderOptions) isGIF() bool { return input.HasExtension(o.output, ".gif") }

// frameName returns the file of a picture. In a fly-through, tour.png becomes tour-0000.png and on.
func (o *renderOptions) frameName(frame int) string {
	if !o.Flight.IsGiven() {
		return o.output
	}
	extension := filepath.Ext(o.output)
	return fmt.Sprintf("%s-%04d%s", strings.TrimSuffix(o.output, extension), frame, extension)
}

func (o *renderOptions) checkFrames(job *Job) error {
	switch {
	case !o.Flight.IsGiven() || o.isGIF() || job.Returns != Nothing:
		return nil
	case !input.HasExtension(o.output, ".png"):
		return fmt.Errorf("%s: a fly-through is written as .png, which gives numbered frames, or as .gif", o.output)
	}
	return job.CanWrite(o.frameName(0), Picture)
}

func (o *renderOptions) Prepare(*Job) error {
	if flight := o.Flight.Value; o.isGIF() && (flight.FPS < picture.MinGIFRate || flight.FPS > picture.MaxGIFRate) {
		return fmt.Errorf("%s: fps is %g, and a GIF plays from %g to %d; change it, or write .png frames", o.Flight.Path, flight.FPS, picture.MinGIFRate, picture.MaxGIFRate)
	}
	return nil
}

func (o *renderOptions) checkGIFSize(views []picture.View) error {
	if view := views[0]; o.isGIF() && len(views)*view.Width*view.Height > picture.MaxGIFPixels {
		return Usagef("%s of %dx%d pass a GIF's limit of %s in all; choose a smaller --image, or write .png frames",
			Counted(len(views), "frame"), view.Width, view.Height, Counted(picture.MaxGIFPixels, "pixel"))
	}
	return nil
}

// need is that of one picture with its depths, and of a GIF's frames.
func (o *renderOptions) need(views []picture.View) memory.Need {
	const pixelBytes = 12
	view := views[0]
	need := memory.Need{Count: view.Width * view.Height, Each: pixelBytes, What: "pixels", Remedy: o.Camera.smallerImage(view.Width, view.Height)}
	if o.isGIF() {
		need.Each, need.What = pixelBytes+len(views), "pixels in each of "+Counted(len(views), "frame")
	}
	return need
}

func (o *renderOptions) flightViews(flight picture.Path, survey picture.Survey, scene geom.Box) ([]picture.View, error) {
	views, camera := make([]picture.View, flight.Frames()), o.Camera
	for frame := range views {
		pose := flight.Pose(frame, survey.Up(), o.Camera.FOV.degrees())
		camera.Eye, camera.Target, camera.FOV, camera.Up = &pose.Eye, &pose.Target, fieldOfView(pose.FOV), &pose.Up
		if pose.Up == survey.Up() {
			camera.Up = nil // That allows for a look straight down.
		}
		placed, err := camera.sensor(survey, scene)
		if err != nil {
			return nil, fmt.Errorf("%s: frame %d: %v", o.Flight.Path, frame, err) //nolint:errorlint // The fault is the file's, not one of usage.
		}
		// The first frame settles what an orthographic camera leaves open, so that the film keeps its size and scale.
		views[frame] = viewOf(placed)
		camera.Image, camera.PixelSize = imageSize{views[0].Width, views[0].Height}, placementOf(placed).PixelSize
	}
	return views, nil
}

// writeFrames makes and writes every picture.
func (o *renderOptions) writeFrames(ctx context.Context, job *Job, shoot *shoot, plan renderPlan) error {
	if o.isGIF() {
		return writeGIF(ctx, job, shoot, plan)
	}
	err := eachView(ctx, plan.views, func(frame int, view picture.View) error {
		image, err := shoot.take(ctx, view)
		if err != nil {
			return fmt.Errorf("%s: %w", o.frameName(frame), err)
		}
		return job.Write(ctx, o.frameName(frame), image)
	})
	count := len(plan.views)
	if _, err := os.Stat(o.frameName(count)); err == nil && o.Flight.IsGiven() {
		job.Warnf("%s is left from a longer fly-through; remove it and those after it before making a video", o.frameName(count))
	}
	return err
}

// keepFrames returns the picture, or those of a fly-through.
func (o *renderOptions) keepFrames(ctx context.Context, job *Job, shoot *shoot, plan renderPlan) (any, error) {
	if !o.Flight.IsGiven() {
		return shoot.take(ctx, plan.views[0])
	}
	const pixelBytes = 4 + 3
	need := memory.Need{Count: len(plan.views), Each: pixelBytes * plan.views[0].Width * plan.views[0].Height, What: "frames", Remedy: memory.Say("write them to files")}
	if err := job.fit(need); err != nil {
		return nil, err
	}
	pictures := make([]image.Image, len(plan.views))
	return pictures, eachView(ctx, plan.views, func(frame int, view picture.View) (err error) {
		pictures[frame], err = shoot.take(ctx, view)
		return err
	})
}

func writeGIF(ctx context.Context, job *Job, shoot *shoot, plan renderPlan) error {
	animation, err := shoot.studio.NewAnimation(ctx, plan.fps)
	if err != nil {
		return err
	}
	err = eachView(ctx, plan.views, func(_ int, view picture.View) error {
		frame, err := shoot.takeColors(ctx, view)
		if err == nil {
			animation.Add(frame)
		}
		return err
	})
	if err != nil {
		return err
	}
	return job.Write(ctx, job.Output, &animation.GIF)
}

// eachView reports its progress through a fly-through.
func eachView(ctx context.Context, views []picture.View, work func(frame int, view picture.View) error) error {
	for frame, view := range views {
		if err := work(frame, view); err != nil {
			return err
		}
		progress.Report(ctx, "Rendering", int64(frame+1), int64(len(views)))
	}
	return nil
}

// shoot makes a command's pictures, and remembers what to warn of.
type shoot struct {
	studio *picture.Studio
	// depthScale is 0 but for depth16.
	depthScale     float64
	shows, tooNear bool
}

func (s *shoot) take(ctx context.Context, view picture.View) (image.Image, error) {
	if s.depthScale == 0 {
		return s.takeColors(ctx, view)
	}
	depths, err := s.studio.Depth16(ctx, view, s.depthScale)
	if err != nil {
		return nil, err
	}
	if !depths.Fits(s.depthScale) {
		fitting := math.Pow10(int(math.Floor(math.Log10(math.MaxUint16 / depths.Farthest))))
		return nil, fmt.Errorf("depths reach %.6g, but at a scale of %g 16 bits hold only %.6g; use --depth-scale %g",
			depths.Farthest, s.depthScale, math.MaxUint16/s.depthScale, fitting)
	}
	s.shows, s.tooNear = s.shows || !math.IsInf(depths.Nearest, 1), s.tooNear || depths.Nearest*s.depthScale < 0.5
	return depths.Gray16, nil
}

func (s *shoot) takeColors(ctx context.Context, view picture.View) (*image.RGBA, error) {
	colors, shows, err := s.studio.Render(ctx, view)
	s.shows = s.shows || shows
	return colors, err
}
