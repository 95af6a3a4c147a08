package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// command gives the line that makes the client's view, or the sensor's sweep, without the viewer.
func (s *session) command(_ context.Context, r wire.Request) (reply, error) {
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
			flags, err = sensorFlags(m.header, shared.Sensor)
		default:
			err = fmt.Errorf("there is no command of %.40q; ask for view or sensor", r.Of)
		}
		inputs, note := m.inputs(s.scene.options.Columns)
		if verb == "cast" && strayWarning(m.shown) != "" {
			note = strings.TrimSpace(note + " The command keeps the stray points, so remove them first or raise --size.")
		}
		words := append(append([]string{"voxcast", verb}, inputs...), flags...)
		command.Line, command.Note = shellLine(words, runtime.GOOS), note
		return err
	})
	return reply{header: command}, err
}

// inputs returns the arguments that give the layers that are shown, and what to do about those that have no path.
func (m *model) inputs(columns int) (words []string, note string) {
	var pathless []string
	var listed []*source
	hasCloud := false
	for _, p := range m.shown {
		from := cmp.Or(p.source.value.whole, p.source.value)
		hasCloud = hasCloud || p.data.value.Info().Kind == layer.KindCloud
		if slices.Contains(listed, from) {
			continue
		}
		if listed = append(listed, from); from.argument == "" {
			pathless = append(pathless, from.name)
		}
		// A path starts at the root or with a dot, so that none is taken for a flag.
		words = append(words, cmp.Or(from.argument, "./"+from.name))
	}
	if hasCloud {
		words = append(words, "--size", numbers(m.header.Size))
	}
	if columns != 0 {
		words = append(words, "--columns", strconv.Itoa(columns))
	}
	if len(pathless) > 0 {
		note = "Run it in the folder that holds " + strings.Join(pathless, ", ") + "."
	}
	return words, note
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
	return []string{
		"--lidar", sensor.Model, "--eye", numbers(sensor.Position[:]...), "--heading", numbers(sensor.Yaw),
		"--up", numbers(scene.Up[:]...), "-o", "sweep.ply",
	}, nil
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

var (
	plainInSh         = regexp.MustCompile(`^[\w+,./:-]+$`)
	plainInPowerShell = regexp.MustCompile(`^(--?[a-z][a-z-]*|\w+)$`)
	// PowerShell ends a string at a curly quote too.
	powerShellQuotes = regexp.MustCompile(`['\x{2018}-\x{201b}]`)
)

// shellLine quotes words for PowerShell on Windows, and for a POSIX shell elsewhere.
func shellLine(words []string, system string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case system == "windows" && !plainInPowerShell.MatchString(word):
			word = "'" + powerShellQuotes.ReplaceAllString(word, "$0$0") + "'"
		case plainInSh.MatchString(word):
		case !utf8.ValidString(word) || strings.ContainsFunc(word, func(r rune) bool { return !strconv.IsPrint(r) }):
			word = escapeBytes(word)
		default:
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		quoted[i] = word
	}
	return strings.Join(quoted, " ")
}

// escapeBytes spells out what would not survive JSON, a clipboard or a terminal.
func escapeBytes(word string) string {
	text := []byte("$'")
	for _, b := range []byte(word) {
		if plainInSh.Match([]byte{b}) {
			text = append(text, b)
		} else {
			text = fmt.Appendf(text, `\%03o`, b)
		}
	}
	return string(text) + "'"
}
