package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// flight samples a fly-through as `render --path` does.
func (s *session) flight(ctx context.Context, r wire.Request) (reply, error) {
	if r.FPS < 0 {
		return reply{}, fmt.Errorf("fps is %g; it must be above 0", r.FPS)
	}
	var answer reply
	err := s.compute(ctx, &s.scene.turns.Others, func(m *model) error {
		path, err := picture.ReadLongPath(strings.NewReader(r.Path))
		if err != nil {
			return err
		}
		times, poses := path.Viewpoints(m.header.Up, picture.DefaultFOV)
		// A long flight is sampled more thinly, not refused.
		if path.FPS = min(cmp.Or(r.FPS, path.FPS), (picture.MaxFrames-1)/(times[len(times)-1]-times[0])); !(path.FPS > 0) {
			return errors.New("the fly-through is too long; give its viewpoints smaller times")
		}
		flight := &wire.Flight{Envelope: wire.Envelope{Type: "flight"}, FPS: path.FPS}
		for i, time := range times {
			flight.Viewpoints = append(flight.Viewpoints, wire.Viewpoint{Time: time, Pose: wire.Pose(poses[i])})
		}
		for frame := range path.Frames() {
			flight.Poses = append(flight.Poses, wire.Pose(path.Pose(frame, m.header.Up, picture.DefaultFOV)))
		}
		// Encoding is most of the work, so it belongs in the client's turn.
		answer = reply{header: flight}.encoded(r.ID)
		return nil
	})
	return answer, err
}
