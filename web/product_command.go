package web

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/run"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// record gives a result the origin that makes it again. Stem starts the names of its files.
func (o *operation) record(result *source, stem string) {
	originOf := func(id int) *origin { return o.parts[indexOf(o.parts, id)].source.value.origin }
	made := &step{verb: o.Step.Name, chains: true}
	for _, id := range o.layers {
		made.inputs = append(made.inputs, originOf(id))
	}
	for _, flag := range o.Flags {
		switch name := "--" + flag.Name; {
		case flag.Layer != 0:
			made.data = append(made.data, dataFlag{name, originOf(flag.Layer)})
		case flag.File != nil:
			made.data = append(made.data, dataFlag{name, &origin{file: stem + "-" + flag.Name + flag.File.Extension, lines: flag.File.Lines}})
		case flag.IsSwitch && flag.Text == "true":
			made.flags = append(made.flags, name)
		case flag.IsSwitch || flag.Text == run.Then || strings.HasPrefix(flag.Text, "-"):
			made.flags = append(made.flags, name+"="+flag.Text)
		default:
			made.flags = append(made.flags, name, flag.Text)
		}
	}
	own := &origin{step: made, file: stem + "." + result.product.Formats[0]}
	result.product.origin, result.origin = own, own
	if _, isRaster := result.product.value.(*geom.Raster); isRaster {
		result.origin = &origin{step: &step{verb: "mesh", inputs: []*origin{own}, chains: true}, file: stem + ".ply"}
	}
}

// layerCommand gives the line that makes an operation's result without the viewer.
func (s *scene) layerCommand(id int) (reply, error) {
	command := &wire.Command{Envelope: wire.Envelope{Type: "command"}}
	err := s.withModel(func(m *model) error {
		p, err := m.product(id)
		if err != nil {
			return err
		}
		var chain script
		if s.options.Columns != 0 {
			chain.reading = append(chain.reading, "--columns", fmt.Sprint(s.options.Columns))
		}
		if system := s.options.CRS; system != "" {
			if !strings.HasPrefix(strings.ToUpper(system), "EPSG:") {
				system = chain.arguments(&origin{file: p.rootName() + "-system.wkt", lines: strings.Split(system, "\n")})[0]
			}
			chain.reading = append(chain.reading, "--crs", system)
		}
		chain.arguments(p.source.value.product.origin)
		command.Line, command.Note = chain.line(runtime.GOOS), chain.note()
		return nil
	})
	return reply{header: command}, err
}

// product returns a layer that an operation has made.
func (m *model) product(id int) (part, error) {
	at := indexOf(m.parts, id)
	if at < 0 {
		return part{}, errNoLayer(id)
	} else if m.parts[at].source.value.product == nil {
		return part{}, fmt.Errorf("%s is not the result of an operation", m.parts[at].label)
	}
	return m.parts[at], nil
}
