package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/picture"
)

func readFlight(path string) (picture.Path, error) {
	file, err := os.Open(path)
	if err != nil {
		return picture.Path{}, fmt.Errorf("%s: %w; check --path", path, errors.Unwrap(err))
	}
	flight, err := picture.ReadPath(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return flight, fmt.Errorf("%s: %w", path, err)
	}
	return flight, nil
}

func (f renderFlags) isGIF() bool { return hasExtension(f.output, ".gif") }

// frameName returns the file of a picture. In a fly-through, tour.png becomes tour-0000.png and on.
func (f renderFlags) frameName(frame int) string {
	if f.path == "" {
		return f.output
	}
	extension := filepath.Ext(f.output)
	return fmt.Sprintf("%s-%04d%s", strings.TrimSuffix(f.output, extension), frame, extension)
}

func (f renderFlags) checkFilm(flight picture.Path, inputs []string) error {
	switch {
	case f.isGIF() && (flight.FPS < picture.MinGIFRate || flight.FPS > picture.MaxGIFRate):
		return fmt.Errorf("%s: fps is %g, and a GIF plays from %g to %d; change it, or write .png frames", f.path, flight.FPS, picture.MinGIFRate, picture.MaxGIFRate)
	case f.isGIF():
		return checkOutput(f.output, &gif.GIF{}, inputs...)
	case !hasExtension(f.output, ".png"):
		return fmt.Errorf("%s: a fly-through is written as .png, which gives numbered frames, or as .gif", f.output)
	}
	return checkOutput(f.frameName(0), &image.RGBA{}, inputs...)
}

func (f renderFlags) checkGIFSize(views []picture.View) error {
	if view := views[0]; f.isGIF() && len(views)*view.Width*view.Height > picture.MaxGIFPixels {
		return usagef("%s of %dx%d pass a GIF's limit of %s in all; choose a smaller --image, or write .png frames",
			counted(len(views), "frame"), view.Width, view.Height, counted(picture.MaxGIFPixels, "pixel"))
	}
	return nil
}

func (f renderFlags) flightViews(flight picture.Path, survey picture.Survey, scene geom.Box) ([]picture.View, error) {
	views, camera := make([]picture.View, flight.Frames()), f.camera
	for frame := range views {
		pose := flight.Pose(frame, survey.Up(), cmp.Or(f.camera.fov, picture.DefaultFOV))
		camera.eye, camera.target, camera.fov, camera.up = &pose.Eye, &pose.Target, pose.FOV, &pose.Up
		if pose.Up == survey.Up() {
			camera.up = nil // That allows for a look straight down.
		}
		placed, err := camera.sensor(survey, scene)
		if err != nil {
			return nil, fmt.Errorf("%s: frame %d: %v", f.path, frame, err) //nolint:errorlint // The fault is the file's, not one of usage.
		}
		// The first frame settles what an orthographic camera leaves open, so that the film keeps its size and scale.
		views[frame] = viewOf(placed)
		camera.image, camera.pixelSize = imageSize{views[0].Width, views[0].Height}, placementOf(placed).PixelSize
	}
	return views, nil
}

// writeFrames makes and writes every picture, and returns the files' names in words.
func (a *app) writeFrames(ctx context.Context, shoot *shoot, plan renderPlan, f renderFlags) (string, error) {
	if f.isGIF() {
		return f.output, a.writeGIF(ctx, shoot, plan, f.output)
	}
	err := a.eachView(plan.views, func(frame int, view picture.View) error {
		image, err := shoot.take(ctx, view)
		if err != nil {
			return fmt.Errorf("%s: %w", f.frameName(frame), err)
		}
		return writeOutput(ctx, f.frameName(frame), image)
	})
	count := len(plan.views)
	if _, err := os.Stat(f.frameName(count)); err == nil && f.path != "" {
		a.warnf("%s is left from a longer fly-through; remove it and those after it before making a video", f.frameName(count))
	}
	if count == 1 {
		return f.frameName(0), err
	}
	return f.frameName(0) + " to " + f.frameName(count-1), err
}

func (a *app) writeGIF(ctx context.Context, shoot *shoot, plan renderPlan, output string) error {
	animation, err := shoot.studio.NewAnimation(ctx, plan.fps)
	if err != nil {
		return err
	}
	err = a.eachView(plan.views, func(_ int, view picture.View) error {
		frame, err := shoot.takeColors(ctx, view)
		if err == nil {
			animation.Add(frame)
		}
		return err
	})
	if err != nil {
		return err
	}
	return writeOutput(ctx, output, &animation.GIF)
}

// eachView shows its progress through a fly-through.
func (a *app) eachView(views []picture.View, work func(frame int, view picture.View) error) error {
	bar := &progressBar{out: a.stderr, label: "Rendering"}
	defer bar.clear()
	for frame, view := range views {
		if a.terminal && len(views) > 1 {
			bar.show(int64(frame), int64(len(views)))
		}
		if err := work(frame, view); err != nil {
			return err
		}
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
