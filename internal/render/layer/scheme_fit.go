package layer

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/geom"
)

// chooseSchemes gives each part its scheme and its legend. Old are the same layers' parts of the model before.
func chooseSchemes(ctx context.Context, parts, old []*part) error {
	groups := map[Coloring][]int{}
	for i, p := range parts {
		if p.scheme = p.unfiltered().fixedScheme(); p.scheme == nil {
			groups[p.coloring] = append(groups[p.coloring], i)
		}
	}
	for coloring, members := range groups {
		var users []*part
		// A group that has only lost members keeps its colours.
		common, legend := old[members[0]].scheme, old[members[0]].legend
		for _, i := range members {
			users = append(users, parts[i].unfiltered())
			if old[i].coloring != coloring || old[i].scheme != common || coloring.By == byDensity && old[i].voxels != parts[i].voxels {
				common = nil
			}
		}
		if common == nil {
			var err error
			if common, legend, err = fitScheme(ctx, users, coloring); err != nil {
				return err
			}
		}
		for _, i := range members {
			parts[i].scheme, parts[i].legend = common, legend
		}
	}
	return nil
}

func (c Coloring) isAutomatic() bool { return c.By == "" || c.By == byAuto }

func (c Coloring) attribute() string { return strings.TrimPrefix(c.By, attributePrefix) }

// fixedScheme returns nil if the part's scheme has to be fitted to its values.
func (p *part) fixedScheme() *scheme {
	by, automatic, isMesh := p.coloring.By, p.coloring.isAutomatic(), p.info.Kind == KindMesh
	switch {
	case p.info.HasColor && (automatic || by == byRGB):
		return &scheme{basis: ownColor}
	case isMesh && automatic:
		return plainScheme(clays[p.clay%len(clays)])
	case by == byRGB, by == byDensity && isMesh, p.info.FinitePoints == 0,
		!automatic && by != byHeight && by != byDensity && p.channel(p.coloring.attribute()) == nil:
		return plainScheme(grey)
	}
	return nil
}

func fitScheme(ctx context.Context, parts []*part, c Coloring) (s *scheme, legend *Legend, err error) {
	switch s = new(scheme); {
	case c.isAutomatic() || c.By == byHeight:
		legend = s.fitHeights(parts, c.Up)
	case c.By == byDensity:
		legend, err = s.fitDensities(ctx, parts)
	default:
		legend, err = s.fitAttribute(ctx, parts, c.attribute())
	}
	if legend != nil && legend.Ramp != nil && c.Range != [2]float64{} {
		s.span, legend.Min, legend.Max = span{c.Range[0], c.Range[1]}, c.Range[0], c.Range[1]
	}
	return s, legend, err
}

// fitRamp spreads a ramp over the bulk of the values or, if those are all the same, over the whole.
func (s *scheme) fitRamp(b basis, title string, ramp []uint32, bulk, whole span) *Legend {
	if s.basis, s.palette, s.span = b, rampPalette(ramp), bulk; !(bulk.low < bulk.high) {
		s.span = whole
	}
	if s.span == noSpan {
		return nil
	}
	legend := &Legend{Title: title, Min: s.span.low, Max: s.span.high, Low: whole.low, High: whole.high}
	for _, stop := range ramp {
		legend.Ramp = append(legend.Ramp, css(hex(stop)))
	}
	return legend
}

func (s *scheme) fitHeights(parts []*part, up geom.Vec3) *Legend {
	bulk, whole := noSpan, noSpan
	for _, p := range parts {
		own := p.heightsAlong(up)
		bulk, whole = bulk.union(own.bulk), whole.union(own.whole)
	}
	s.up = up
	return s.fitRamp(height, "Height", heightRamp, bulk, whole)
}

// heights is exact if up is an axis, and otherwise that of the sample.
func (c *content) heights(up geom.Vec3) span {
	points := c.sample
	if box := c.info.Bounds; !box.IsEmpty() && max(math.Abs(up[0]), math.Abs(up[1]), math.Abs(up[2])) == 1 {
		points = []geom.Vec3{box.Min, box.Max}
	}
	whole := noSpan
	for _, point := range points {
		whole = whole.union(span{point.Dot(up), point.Dot(up)})
	}
	return whole
}

func (s *scheme) fitDensities(ctx context.Context, parts []*part) (*Legend, error) {
	bulk, whole := noSpan, noSpan
	for _, p := range parts {
		counts, err := p.voxels.value.grid.Counts.Read(ctx)
		if err != nil {
			return nil, err
		}
		if len(counts) == 0 {
			continue
		}
		own := summary{bulk: bulkOf(len(counts), numbers(counts, 1, 0)), whole: span{float64(slices.Min(counts)), float64(slices.Max(counts))}}
		own = p.input.Series.steady(measure{by: byDensity, size: p.voxels.value.grid.Size}, own, 0)
		bulk, whole = bulk.union(own.bulk), whole.union(own.whole)
	}
	return s.fitRamp(density, "Points per voxel", valueRamp, bulk, whole), nil
}

var brightnessNames = regexp.MustCompile(`(?i)intensity|reflect|amplitude`)

func (s *scheme) fitAttribute(ctx context.Context, parts []*part, name string) (*Legend, error) {
	all, classLimit := summary{whole: noSpan, bulk: noSpan}, mostClasses
	for _, p := range parts {
		own, err := p.summarize(ctx, p.channel(name))
		if err != nil {
			return nil, p.blame(err)
		}
		own = p.input.Series.steady(measure{by: attributePrefix + name}, own, p.channel(name).classLimit)
		all.whole, all.bulk, all.classes = all.whole.union(own.whole), all.bulk.union(own.bulk), append(all.classes, own.classes...)
		classLimit = min(classLimit, p.channel(name).classLimit)
	}
	slices.Sort(all.classes)
	s.attribute, all.classes = name, slices.Compact(all.classes)
	if len(all.classes) > classLimit && classLimit == mostClasses && objectNames.MatchString(name) {
		s.basis, s.palette = class, palette{hex(grey)}
		for place := range mostClasses {
			s.palette[place+1] = distinctColor(place)
		}
		return nil, nil
	}
	if len(all.classes) == 0 || len(all.classes) > classLimit {
		ramp := valueRamp
		if brightnessNames.MatchString(name) {
			ramp = brightnessRamp
		}
		return s.fitRamp(meanValue, name, ramp, all.bulk, all.whole), nil
	}
	s.basis, s.palette, s.classCount = class, palette{hex(grey)}, copy(s.classes[:], all.classes)
	legend := &Legend{Title: name, Min: all.whole.low, Max: all.whole.high, Low: all.whole.low, High: all.whole.high}
	for place, value := range all.classes {
		label, color := describeClass(name, value, place)
		s.palette[place+1], legend.Classes = color, append(legend.Classes, Class{value, label, css(color)})
	}
	return legend, nil
}
