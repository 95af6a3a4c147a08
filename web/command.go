package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/internal/viewer/script"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// command gives the line that makes the client's view, or the sensor's sweep, without the viewer.
func (s *session) command(_ context.Context, r wire.Request) (reply, error) {
	if r.Of == "layer" {
		return s.scene.layerCommand(r.Layer)
	}
	command := &wire.Command{Envelope: wire.Envelope{Type: "command"}}
	err := s.scene.withModel(func(m *model) (err error) {
		var verb string
		var flags []string
		switch shared := s.scene.latest().header; {
		case m.built == nil:
			err = errNothingShown
		case r.Of == "view":
			verb = "render"
			flags, err = viewFlags(m.header, r, shared.Clip)
		case r.Of == "sensor":
			verb = "cast"
			flags, err = sensorFlags(m.header, m.inUnits(shared.Sensor))
		default:
			err = fmt.Errorf("there is no command of %.40q; ask for view, sensor or layer", r.Of)
		}
		if err != nil {
			return err
		}
		var chain script.Script
		var origins []*script.Origin
		for _, p := range m.shown {
			origins = append(origins, p.shownOrigin(s.scene.options.Columns))
		}
		chain.Add(verb, chain.Arguments(origins...), m.readingFlags(s.scene.options.Columns), flags)
		notes := []string{chain.Note(), m.differences(verb == "render")}
		if verb == "cast" && strayWarning(m.shown) != "" {
			notes = append(notes, "The command keeps the stray points, so remove them first or raise --size.")
		}
		command.Line, command.Note = chain.Line(runtime.GOOS), strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), " ")
		return nil
	})
	return reply{header: command}, err
}

// shownSizes returns those of the clouds that are shown, each once, in ascending order.
func (m *model) shownSizes() (sizes []float64) {
	for _, p := range m.shown {
		if p.isCloud() {
			sizes = append(sizes, p.voxelSize())
		}
	}
	slices.Sort(sizes)
	return slices.Compact(sizes)
}

// readingFlags has the largest size, at which every cloud fits and closes.
func (m *model) readingFlags(columns int) (flags []string) {
	if sizes := m.shownSizes(); len(sizes) > 0 {
		flags = append(flags, "--size", numbers(slices.Max(sizes)))
	}
	if columns != 0 {
		flags = append(flags, "--columns", strconv.Itoa(columns))
	}
	return flags
}

// differences says what the layers have that one command cannot give, if anything.
func (m *model) differences(withColors bool) string {
	var lost []string
	if len(m.shownSizes()) > 1 {
		lost = append(lost, "one voxel size")
	}
	var legends []*layer.Legend
	for at := range m.shown {
		if legend := m.built.LegendOf(at); legend != nil && !slices.Contains(legends, legend) {
			legends = append(legends, legend)
		}
	}
	if withColors && (len(legends) > 1 || slices.ContainsFunc(m.shown, func(p part) bool { return p.color != m.header.Color || p.colorRange != [2]float64{} })) {
		lost = append(lost, "one colouring, over its automatic range")
	}
	if withColors && len(legends) > 0 && slices.ContainsFunc(m.shown, func(p part) bool { return p.where() != "" }) {
		lost = append(lost, "a legend of the points that pass the filter")
	}
	if len(lost) == 0 {
		return ""
	}
	return "The command gives all layers " + strings.Join(lost, " and ") + "."
}

func viewFlags(scene wire.Scene, r wire.Request, clip *wire.Box) ([]string, error) {
	mode, modeErr := picture.ParseMode(cmp.Or(r.Mode, string(picture.Shaded)))
	_, viewErr := viewOf(r.Camera)
	flags := append([]string{"--scene-up", numbers(scene.Up[:]...)}, cameraFlags(r.Camera)...)
	if scene.Color != autoColor {
		flags = append(flags, "--color", scene.Color)
	}
	if mode == picture.Shaded {
		flags = append(flags, "--sun", numbers(scene.Sun[:]...))
	} else {
		flags = append(flags, "--mode", string(mode))
	}
	if clip != nil {
		flags = append(flags, "--clip", numbers(clip.Min[:]...)+","+numbers(clip.Max[:]...))
	}
	return append(flags, "-o", "view.png"), cmp.Or(modeErr, viewErr)
}

func sensorFlags(scene wire.Scene, sensor *wire.Sensor) ([]string, error) {
	switch {
	case sensor == nil:
		return nil, errors.New("there is no sensor; place one first")
	case sensor.Kind == cameraKind:
		return append(cameraFlags(sensor.Camera), "-o", "hits.npz"), nil
	}
	aim := []string{"--heading", numbers(sensor.Yaw), "--up", numbers(scene.Up[:]...)}
	if sensor.Tilt != 0 {
		axes := lidarAxes(scene.Up, sensor)
		target := sensor.Position.Add(axes[0])
		aim = []string{"--target", numbers(target[:]...), "--up", numbers(axes[2][:]...)}
	}
	if sensor.Range > 0 {
		aim = append(aim, "--max-range", numbers(sensor.Range))
	}
	return slices.Concat([]string{"--lidar", sensor.Model, "--eye", numbers(sensor.Position[:]...)}, aim, []string{"-o", "sweep.ply"}), nil
}

func cameraFlags(c wire.Camera) []string {
	flags := []string{"--eye", numbers(c.Eye[:]...), "--target", numbers(c.Target[:]...), "--up", numbers(c.Up[:]...), "--image", fmt.Sprintf("%dx%d", c.Width, c.Height)}
	if c.PixelSize > 0 {
		return append(flags, "--projection", "orthographic", "--pixel-size", numbers(c.PixelSize))
	}
	return append(flags, "--fov", numbers(c.FOV))
}

// numbers keeps every digit, and writes map coordinates without an exponent.
func numbers(values ...float64) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = strconv.FormatFloat(value, 'f', -1, 64)
		if len(texts[i]) > 24 {
			texts[i] = strconv.FormatFloat(value, 'g', -1, 64)
		}
	}
	return strings.Join(texts, ",")
}
