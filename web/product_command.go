package web

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/run"
	"github.com/voxcast/voxcast/internal/viewer/script"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// record gives a result the origin that makes it again. Stem starts the names of its files.
func (o *operation) record(result *source, stem string) {
	originOf := func(id int) *script.Origin { return o.parts[indexOf(o.parts, id)].source.value.origin }
	made := &script.Step{Verb: o.Step.Name, Chains: true}
	for _, id := range o.layers {
		made.Inputs = append(made.Inputs, originOf(id))
	}
	for _, flag := range o.Flags {
		switch name := "--" + flag.Name; {
		case flag.Layer != 0:
			made.Data = append(made.Data, script.DataFlag{Name: name, Origin: originOf(flag.Layer)})
		case flag.File != nil:
			made.Data = append(made.Data, script.DataFlag{Name: name, Origin: &script.Origin{File: stem + "-" + flag.Name + flag.File.Extension, Lines: flag.File.Lines}})
		case flag.IsSwitch && flag.Text == "true":
			made.Flags = append(made.Flags, name)
		case flag.IsSwitch || flag.Text == run.Then || strings.HasPrefix(flag.Text, "-"):
			made.Flags = append(made.Flags, name+"="+flag.Text)
		default:
			made.Flags = append(made.Flags, name, flag.Text)
		}
	}
	own := &script.Origin{Step: made, File: stem + "." + result.product.Formats[0]}
	result.product.origin, result.origin = own, own
	if _, isRaster := result.product.value.(*geom.Raster); isRaster {
		result.origin = &script.Origin{Step: &script.Step{Verb: "mesh", Inputs: []*script.Origin{own}, Chains: true}, File: stem + ".ply"}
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
		var chain script.Script
		if s.options.Columns != 0 {
			chain.Reading = append(chain.Reading, "--columns", fmt.Sprint(s.options.Columns))
		}
		if system := s.options.CRS; system != "" {
			if !strings.HasPrefix(strings.ToUpper(system), "EPSG:") {
				system = chain.Arguments(&script.Origin{File: p.rootName() + "-system.wkt", Lines: strings.Split(system, "\n")})[0]
			}
			chain.Reading = append(chain.Reading, "--crs", system)
		}
		chain.Arguments(p.source.value.product.origin)
		command.Line, command.Note = chain.Line(runtime.GOOS), chain.Note()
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
