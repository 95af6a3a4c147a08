package op

import (
	"cmp"
	"context"
	"math"
	"strconv"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/census"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/input"
)

type fileInfo struct {
	Points       int `json:"points"`
	FinitePoints int `json:"finite_points"`
	Triangles    int `json:"triangles"`
	// Min and Max are nil without a finite point.
	Min        []float64 `json:"min"`
	Max        []float64 `json:"max"`
	HasColor   bool      `json:"has_color"`
	Attributes []string  `json:"attributes"`
	Precision  string    `json:"precision"`
	// CRS and Unit are those of x and y, and the next two those of z, where the file states them.
	CRS        *string        `json:"crs"`
	Unit       *string        `json:"unit"`
	HeightCRS  string         `json:"height_crs,omitempty"`
	HeightUnit string         `json:"height_unit,omitempty"`
	Density    *float64       `json:"density"`
	Classes    map[string]int `json:"classes"`
	Returns    map[string]int `json:"returns"`
	// Ranges keep each attribute's type, since a float64 does not hold every integer.
	Ranges map[string][]any `json:"ranges"`
	*gridInfo
	Volume *volumeInfo `json:"volume,omitempty"`

	system, heightSystem crs.Label
	unit                 crs.Unit
	area                 float64
	classes, returns     map[float64]int
}

// gridInfo describes a saved grid, whose points are its voxels' centres.
type gridInfo struct {
	Voxels int       `json:"voxels"`
	Size   float64   `json:"voxel_size"`
	Origin geom.Vec3 `json:"origin"`
}

// volumeInfo describes a fused volume, whose points and triangles are those of its surface.
type volumeInfo struct {
	Blocks int `json:"blocks"`
	// Voxels counts the samples that are known.
	Voxels     int       `json:"voxels"`
	Size       float64   `json:"voxel_size"`
	Truncation float64   `json:"truncation"`
	Origin     geom.Vec3 `json:"origin"`
	MaxWeight  float32   `json:"max_weight"`
}

func describeVolume(v *geom.Volume) *volumeInfo {
	info := &volumeInfo{Blocks: len(v.Blocks), Size: v.Size, Truncation: v.Truncation, Origin: v.Origin}
	for _, weight := range v.Weights {
		if weight > 0 {
			info.Voxels, info.MaxWeight = info.Voxels+1, max(info.MaxWeight, weight)
		}
	}
	return info
}

func init() {
	register(Operation{
		Name: "info", Usage: "IN...",
		Summary: "Describe a file, or several as one cloud: bounds, coordinate system, density, classes and attributes",
		Example: "  voxcast info scan.las --json",
		Takes:   Cloud | Mesh | Grid | Volume, AnyDims: true, OnHost: true,
		Defaults: &infoOptions{},
	})
}

type infoOptions struct{}

func (*infoOptions) Gives(Kind) Kind       { return 0 }
func (*infoOptions) Margin() Margin        { return Margin{Whole: "describes all points at once"} }
func (*infoOptions) Effort(float64) Effort { return Effort{} }

func (*infoOptions) Run(ctx context.Context, job *Job) (Result, error) {
	item := job.Input
	info := fileInfo{HasColor: item.HasColor(), Attributes: attributeNames(item.Schema), Precision: "float32"}
	units := item.Units(ctx)
	info.unit, info.Unit, info.HeightUnit = units.Horizontal, orNull(units.Horizontal.Name), units.Vertical.Name
	info.system, info.heightSystem = crs.LabelsOf(item.Schema.Georeference)
	info.CRS, info.HeightCRS = orNull(cmp.Or(info.system.Code, info.system.Name)), cmp.Or(info.heightSystem.Code, info.heightSystem.Name)
	if isFloat64(item.Schema.Points) {
		info.Precision = "float64"
	}
	if voxels := item.Voxels; voxels != nil {
		info.gridInfo = &gridInfo{voxels.Len(), voxels.Size, voxels.Origin}
	}
	if item.Mesh != nil {
		info.Triangles = item.Mesh.Len()
	}
	points := item.Points
	if item.Volume != nil {
		surface, err := input.Surface(ctx, item.Volume)
		if err != nil {
			return Result{}, item.Blame(err)
		}
		points, info.Volume, info.Triangles = &surface.Vertices, describeVolume(item.Volume), surface.Len()
	}
	err := info.measure(ctx, points, item.Schema)
	return Result{Report: func(context.Context) (Report, error) { return report(info, info.summary()), nil }}, err
}

func (info *fileInfo) measure(ctx context.Context, points geom.Source, schema *geom.Cloud) error {
	attributes := schema.Attributes
	classes, returns := attribute.Find(attributes, "classification"), attribute.Find(attributes, "return_number")
	found, err := census.Take(ctx, points, schema, classes, returns)
	if err != nil {
		return err
	}
	info.Points, info.FinitePoints, info.Min, info.Max = found.Points, found.Finite, found.Min, found.Max
	if density := float64(found.Finite) / found.Area; density <= math.MaxFloat64 && info.Triangles == 0 && info.gridInfo == nil {
		info.Density, info.area = &density, found.Area
	}
	info.Ranges, info.Classes, info.Returns = map[string][]any{}, map[string]int{}, map[string]int{}
	for i, summary := range found.Attributes {
		if name := attributes[i].Name; summary.Least == nil || attribute.IsText(attributes[i]) {
			info.Ranges[name] = nil
		} else {
			info.Ranges[name] = []any{summary.Least, summary.Greatest}
		}
		switch i {
		case classes:
			info.classes, info.Classes = summary.Counts, keyed(summary.Counts)
		case returns:
			info.returns, info.Returns = summary.Counts, keyed(summary.Counts)
		}
	}
	return nil
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func keyed(counts map[float64]int) map[string]int {
	if counts == nil {
		return nil
	}
	byKey := map[string]int{}
	for value, count := range counts {
		byKey[keyOf(value)] = count
	}
	return byKey
}

func keyOf(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
