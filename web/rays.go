package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

var errNothingShown = errors.New("no layer is shown; open a file first")

// frames saves allocating and zeroing 7 MB for each hit map.
var frames = sync.Pool{New: func() any { return new(picture.Frame) }}

func (s *scene) clipBox() *geom.Box { return (*geom.Box)(s.latest().header.Clip) }

func (s *session) cast(ctx context.Context, r wire.Request) (reply, error) {
	mode, modeErr := picture.ParseMode(r.Mode)
	quality, qualityErr := picture.ParseQuality(cmp.Or(r.Quality, string(picture.Fine)))
	view, viewErr := viewWithin(r.Camera, s.limits.ImageSide, s.limits.ImagePixels)
	if err := cmp.Or(modeErr, qualityErr, viewErr); err != nil {
		return reply{}, err
	}
	header := &wire.HitMap{Envelope: wire.Envelope{Type: "hit_map"}, Mode: string(mode), Quality: string(quality), Width: view.Width, Height: view.Height}
	var frame *picture.Frame
	err := s.compute(ctx, &s.scene.turns.Pictures, func(m *model) error {
		if m.built == nil {
			return errNothingShown
		}
		started := time.Now()
		style := picture.Style{Mode: mode, Background: picture.DefaultBackground, Sun: m.header.Sun, Clip: s.scene.clipBox()}
		scene, err := m.built.Scene(ctx)
		if err != nil {
			return err
		}
		studio, err := picture.NewStudio(ctx, scene, m.survey, style, []picture.View{view})
		if err != nil {
			return err
		}
		frame = frames.Get().(*picture.Frame)
		err = studio.Frame(ctx, view, quality, frame)
		header.Model, header.Rays, header.Seconds = m.serial, frame.Rays, time.Since(started).Seconds()
		if mode == picture.Depth {
			header.Near, header.Far = studio.DepthRange()
			header.Ramp = picture.DepthColors()
		}
		return err
	})
	if err != nil {
		return reply{}, err
	}
	arrays := []wire.Array{wire.NewArray("color", dropAlpha(frame.Color)), wire.NewArray("depth", frame.Depth)}
	return reply{header: header, arrays: arrays, written: func() { frames.Put(frame) }}, nil
}

// dropAlpha packs RGBA pixels as RGB, in place.
func dropAlpha(pixels []uint8) []uint8 {
	for i := range len(pixels) / 4 {
		*(*[4]uint8)(pixels[3*i:]) = [4]uint8(pixels[4*i:])
	}
	return pixels[:len(pixels)/4*3]
}

func (s *session) pick(ctx context.Context, r wire.Request) (reply, error) {
	view, err := viewOf(r.Camera)
	if err != nil {
		return reply{}, err
	}
	if min(r.X, r.Y) < 0 || r.X > float64(view.Width) || r.Y > float64(view.Height) {
		return reply{}, fmt.Errorf("the pixel %g, %g lies outside the %dx%d image", r.X, r.Y, view.Width, view.Height)
	}
	picked := &wire.Picked{Envelope: wire.Envelope{Type: "picked"}}
	if r.Points {
		picked.Hit, err = s.pickPoint(ctx, r, view)
		return reply{header: picked}, err
	}
	err = s.compute(ctx, &s.scene.turns.Others, func(m *model) (err error) {
		if m.built == nil {
			return nil
		}
		origin, direction := view.Ray(r.X, r.Y)
		if picked.Hit, err = m.built.PickWithin(ctx, origin, direction, s.scene.clipBox(), r.Brief); picked.Hit != nil {
			picked.Hit.Layer = m.shown[picked.Hit.Layer].id
		}
		return err
	})
	return reply{header: picked}, err
}
