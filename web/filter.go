package web

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/viewer/pointindex"
	"github.com/voxcast/voxcast/internal/viewer/script"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

const mostClasses, mostRanges = 256, 8

// terms are what a cloud can be filtered by. Classes is the one that has its classes, or nil.
type terms struct {
	all     []filter.Term
	classes *filter.Term
}

// termsOf prefers the classes of LAS to other labels.
func termsOf(schema *geom.Cloud) terms {
	t, named := terms{all: filter.Terms(schema)}, attribute.Find(schema.Attributes, attribute.Classification)
	for _, term := range t.all {
		if at := term.Attribute(); at >= 0 && (at == named || t.classes == nil && attribute.RoleOf(schema.Attributes[at]) == geom.ClassRole) {
			t.classes = &term
		}
	}
	return t
}

// spelling is empty if there is no such term.
func (t terms) spelling(name string) string {
	if at := slices.IndexFunc(t.all, func(term filter.Term) bool { return term.Name == name }); at >= 0 {
		return t.all[at].Spelling
	}
	return ""
}

func (d layerData) schema() *geom.Cloud { return d.index().Tree().Schema }

// where returns the part's filter as a condition of `voxcast filter`, or "". It leaves out what new data lacks.
func (p *part) where() string {
	if p.filter == nil || !p.isCloud() {
		return ""
	}
	var tests []string
	t := termsOf(p.schema())
	if t.classes != nil {
		tests = testsWithout(t.classes.Spelling, p.filter.Hide)
	}
	for _, r := range p.filter.Ranges {
		name := t.spelling(r.Of)
		if name != "" && r.Min != nil {
			tests = append(tests, name+" >= "+numbers(*r.Min))
		}
		if name != "" && r.Max != nil {
			tests = append(tests, name+" <= "+numbers(*r.Max))
		}
	}
	return strings.Join(tests, " && ")
}

// testsWithout takes ascending classes. A long run of them is one test, since a condition's length is limited.
func testsWithout(name string, classes []float64) (tests []string) {
	const longRun = 4
	for len(classes) > 0 {
		run := 1
		for run < len(classes) && classes[run] == classes[0]+float64(run) {
			run++
		}
		if run < longRun {
			tests, classes = append(tests, name+" != "+numbers(classes[0])), classes[1:]
		} else {
			tests, classes = append(tests, fmt.Sprintf("!(%s >= %s && %[1]s <= %[3]s)", name, numbers(classes[0]), numbers(classes[run-1]))), classes[run:]
		}
	}
	return tests
}

// cloudPart returns a layer that is ready, if it is a cloud.
func (m *model) cloudPart(id int) (*part, error) {
	at := indexOf(m.parts, id)
	switch {
	case at < 0:
		return nil, errNoLayer(id)
	case !m.parts[at].isCloud():
		return nil, fmt.Errorf("%s is not a cloud; choose a layer of points", m.parts[at].label)
	}
	return &m.parts[at], nil
}

func (m *model) setFilter(id int, wanted *wire.Filter) error {
	p, err := m.cloudPart(id)
	if err != nil {
		return err
	}
	if p.filter = nil; wanted == nil || len(wanted.Hide)+len(wanted.Ranges) == 0 {
		return nil
	}
	t := termsOf(p.schema())
	switch {
	case len(wanted.Hide) > mostClasses || len(wanted.Ranges) > mostRanges:
		return fmt.Errorf("a filter hides at most %d classes, and has at most %d ranges", mostClasses, mostRanges)
	case len(wanted.Hide) > 0 && t.classes == nil:
		return fmt.Errorf("%s has no classes to switch off; filter it by a range", p.label)
	}
	for _, r := range wanted.Ranges {
		if t.spelling(r.Of) == "" {
			return fmt.Errorf("%s has no attribute %.80q; choose one of its own", p.label, r.Of)
		} else if r.Min != nil && r.Max != nil && *r.Min > *r.Max {
			return errors.New("the range's low end lies above its high end; swap them")
		}
	}
	hide := slices.Compact(slices.Sorted(slices.Values(wanted.Hide)))
	p.filter = &wire.Filter{Hide: append([]float64{}, hide...), Ranges: append([]wire.Range{}, wanted.Ranges...)}
	return filter.Options{Where: p.where()}.Check(p.schema())
}

// shownOrigin is where the points that pass the part's filter come from.
func (p *part) shownOrigin(columns int) *script.Origin {
	where, whole := p.where(), p.source.value.origin
	if where == "" {
		return whole
	}
	flags, extension := []string{"--where", where}, ".npz"
	if columns != 0 {
		flags = append(flags, "--columns", strconv.Itoa(columns))
	}
	if reference := p.schema().Georeference; reference != nil && reference.Scale != (geom.Vec3{}) {
		extension = ".laz"
	}
	return &script.Origin{File: stemOf(p.label) + "-filtered" + extension, Step: &script.Step{Verb: "filter", Inputs: []*script.Origin{whole}, Flags: flags}}
}

// stemOf returns a layer's label without its extension.
func stemOf(label string) string {
	return strings.TrimSuffix(strings.TrimSuffix(label, filepath.Ext(label)), ".copc")
}

func (s *session) filterable(ctx context.Context, r wire.Request) (reply, error) {
	answer := &wire.Filterable{Envelope: wire.Envelope{Type: "filterable"}, Layer: r.Layer}
	return reply{header: answer}, s.scene.withModel(func(m *model) error {
		p, err := m.cloudPart(r.Layer)
		if err != nil {
			return err
		}
		tree := p.index().Tree()
		t := termsOf(tree.Schema)
		for _, term := range t.all {
			answer.Ranges = append(answer.Ranges, rangeOf(tree, term))
		}
		answer.Classes, err = classesOf(ctx, tree, t.classes)
		return err
	})
}

// rangeOf has no ends until all points have been read.
func rangeOf(tree *pointindex.Tree, term filter.Term) wire.Range {
	low, high := math.NaN(), math.NaN()
	switch all := tree.Summary; {
	case all == nil:
	case term.Array == record.Points:
		low, high = all.Bounds.Min[term.Component], all.Bounds.Max[term.Component]
	case term.Array == record.Colors || term.Bit != 0:
		low, high = 0, 1
	case term.Attribute() >= 0:
		low, high = all.Attributes[term.Attribute()].Least, all.Attributes[term.Attribute()].Greatest
	}
	if !(low <= high) {
		return wire.Range{Of: term.Name}
	}
	return wire.Range{Of: term.Name, Min: &low, Max: &high}
}

// classesOf goes by a sample until all points have been read. It gives none if they are too many to list.
func classesOf(ctx context.Context, tree *pointindex.Tree, term *filter.Term) ([]wire.Class, error) {
	const sampled = 100_000
	classes, counts := []wire.Class{}, map[float64]int{}
	switch {
	case term == nil:
	case tree.Summary != nil:
		counts = tree.Summary.Attributes[term.Attribute()].Counts
	default:
		sample, _, err := tree.Coarse(ctx, sampled)
		if err != nil {
			return nil, err
		}
		for _, value := range attribute.Values(sample.Attributes[term.Attribute()]) {
			if math.Abs(value) <= math.MaxFloat64 {
				counts[value] = 0
			}
		}
	}
	if len(counts) > mostClasses {
		return classes, nil
	}
	for _, value := range slices.Sorted(maps.Keys(counts)) {
		class := wire.Class{Value: value, Points: counts[value]}
		if attribute.Same(term.Name, attribute.Classification) {
			class.Name = attribute.ClassName(value)
		}
		classes = append(classes, class)
	}
	return classes, nil
}
