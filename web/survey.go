package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/viewer/pointindex"
	"github.com/voxcast/voxcast/internal/viewer/survey"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

// mostDots is what a profile's chart shows.
const mostDots = 50_000

// shown gives all the points of a layer that count in its pictures.
func (r *reading) shown(p *part) survey.Points {
	return func(region pointindex.Region) geom.Source { return r.points(p, region, p.keptOf) }
}

func (p *part) checkLengths() error {
	if p.facts.units.Horizontal.IsAngle() {
		return fmt.Errorf("%s %w", p.label, crs.ErrDegrees)
	}
	return nil
}

// checkLiesWith refuses a layer whose x and y only happen to be near another's, in a different unit.
func (p *part) checkLiesWith(other *part) error {
	own, theirs := p.facts.units.Horizontal, other.facts.units.Horizontal
	if unitRatio(own, theirs) != 1 {
		return fmt.Errorf("%s is in %s and %s in %s; hide one of them", p.label, own.Plural(), other.label, theirs.Plural())
	}
	return nil
}

func (p *part) heightUnit(up geom.Vec3) crs.Unit {
	if math.Abs(up[2]) < max(math.Abs(up[0]), math.Abs(up[1])) {
		return p.facts.units.Horizontal
	}
	return cmp.Or(p.facts.units.Vertical, p.facts.units.Horizontal)
}

// unitRatio is the length of one unit in another. It is 1 if either is unknown.
func unitRatio(from, to crs.Unit) float64 {
	return crs.Units{Horizontal: to, Vertical: from}.HeightScale()
}

// profile charts all the clouds that are shown, in the units of the request's layer, so that two surveys can be compared.
func (r *reading) profile(ctx context.Context) (reply, error) {
	m := r.model
	corridor, err := survey.NewCorridor(r.Vertices, r.Width, m.header.Up)
	if err != nil {
		return reply{}, err
	}
	first := slices.IndexFunc(m.shown, func(p part) bool { return p.isCloud() })
	if first < 0 {
		return reply{}, errors.New("a profile is made of points; show a cloud")
	}
	marked := &m.shown[first]
	if at := indexOf(m.parts, r.Layer); at >= 0 {
		marked = &m.parts[at]
	}
	chart := corridor.NewChart(mostDots)
	for at, p := range m.shown {
		if !p.isCloud() {
			continue
		}
		before := chart.Points
		err := chart.Add(ctx, r.shown(&p), unitRatio(p.heightUnit(m.header.Up), marked.heightUnit(m.header.Up)), func(piece *geom.Cloud) ([]uint8, error) { return m.built.PointColors(ctx, at, piece) })
		if err == nil && chart.Points > before {
			err = cmp.Or(p.checkLengths(), p.checkLiesWith(marked))
		}
		if err != nil {
			return reply{}, err
		}
	}
	header := &wire.Profile{Envelope: wire.Envelope{Type: "profile"}, Points: chart.Points, Stations: corridor.Stations()}
	if chart.Points > 0 {
		header.Low, header.High = chart.Low, chart.High
	}
	var dots []float32
	var colors []uint8
	for _, dot := range chart.Dots() {
		dots, colors = append(dots, float32(dot.Station), float32(dot.Height-chart.Low)), append(colors, dot.Color[:]...)
	}
	return reply{header: header, arrays: []wire.Array{wire.NewArray("dot", dots), wire.NewArray("color", colors)}}, nil
}

func (r *reading) volume(ctx context.Context) (reply, error) {
	p, err := r.model.cloudPart(r.Layer)
	if err == nil {
		err = p.checkLengths()
	}
	if err != nil {
		return reply{}, err
	}
	site := survey.Site{Outline: r.Vertices, Up: r.model.header.Up, Base: r.Base, Size: r.Size, Spacing: p.spacing(), Bounds: record.Everywhere}
	if tree := p.index().Tree(); tree.Summary != nil {
		const ground = 2
		at := attribute.Find(tree.Schema.Attributes, attribute.Classification)
		site.Bounds = tree.Summary.Bounds
		site.HasGround = at >= 0 && tree.Summary.Attributes[at].Counts[ground] > 0 && (p.filter == nil || !slices.Contains(p.filter.Hide, ground))
	}
	v, err := survey.MeasureVolume(ctx, r.model.device.value, r.shown(p), site)
	return reply{header: &wire.Volume{
		Envelope: wire.Envelope{Type: "volume"}, Above: v.Above, Below: v.Below, Area: v.Area, MissingArea: v.MissingArea,
		CellSize: v.Size, UsedGround: v.UsedGround, Base: v.Base,
	}}, err
}

// spacing is that of a cloud's points if they were spread over the largest side of its bulk.
func (p *part) spacing() float64 {
	sides := geom.Box(p.fit.bulk).Size()
	slices.Sort(sides[:])
	return math.Sqrt(sides[1] * sides[2] / float64(max(1, p.index().State().Total)))
}
