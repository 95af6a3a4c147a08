package op

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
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
	// Unit is that of x and y, and HeightUnit that of z, where the file states them.
	Unit       string `json:"unit,omitempty"`
	HeightUnit string `json:"height_unit,omitempty"`
	*gridInfo
}

// gridInfo describes a saved grid, whose points are its voxels' centres.
type gridInfo struct {
	Voxels int       `json:"voxels"`
	Size   float64   `json:"voxel_size"`
	Origin geom.Vec3 `json:"origin"`
}

func init() {
	register(Operation{
		Name: "info", Usage: "IN...",
		Summary: "Describe a file, or several as one cloud: counts, bounds and attributes",
		Example: "  voxcast info scan.las --json",
		Takes:   Cloud | Mesh | Grid, AnyDims: true, OnHost: true,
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
	info.Unit, info.HeightUnit = units.Horizontal.Name, units.Vertical.Name
	if isFloat64(item.Schema.Points) {
		info.Precision = "float64"
	}
	if voxels := item.Voxels; voxels != nil {
		info.gridInfo = &gridInfo{voxels.Len(), voxels.Size, voxels.Origin}
	}
	if item.Mesh != nil {
		info.Triangles = item.Mesh.Len()
	}
	extent, err := record.Measure(ctx, item.Points, item.Schema)
	info.Points, info.FinitePoints, info.Min, info.Max = extent.Points, extent.Finite, extent.Min, extent.Max
	return Result{Report: func(context.Context) (Report, error) { return report(info, info.summary()), nil }}, err
}

func (info *fileInfo) summary() string {
	lines := []string{fmt.Sprintf("Points      %s (%s finite), %s",
		humanize.Comma(int64(info.Points)), humanize.Comma(int64(info.FinitePoints)), info.Precision)}
	if grid := info.gridInfo; grid != nil {
		lines = []string{fmt.Sprintf("Voxels      %s of size %g", humanize.Comma(int64(grid.Voxels)), grid.Size), "Origin      " + info.vector(grid.Origin[:])}
	}
	if info.Triangles > 0 {
		lines = append(lines, "Triangles   "+humanize.Comma(int64(info.Triangles)))
	}
	if info.Min != nil {
		lines = append(lines, "Min         "+info.vector(info.Min), "Max         "+info.vector(info.Max))
	}
	if info.HeightUnit != "" && info.HeightUnit != info.Unit {
		lines = append(lines, "Unit        "+OneLine(cmp.Or(info.Unit, "not stated")+"; for z, "+info.HeightUnit))
	} else if info.Unit != "" {
		lines = append(lines, "Unit        "+OneLine(info.Unit))
	}
	attributes := info.Attributes
	if info.HasColor {
		attributes = append([]string{"colour"}, attributes...)
	}
	if len(attributes) > 0 {
		lines = append(lines, "Attributes  "+OneLine(strings.Join(attributes, ", ")))
	}
	return strings.Join(lines, "\n")
}

// vector gives the shortest text that --min and --max read back as the same stored values.
func (info *fileInfo) vector(values []float64) string {
	bits := 64
	if info.Precision == "float32" {
		bits = 32
	}
	parts := make([]string, len(values))
	for i, value := range values {
		parts[i] = strconv.FormatFloat(value, 'f', -1, bits)
	}
	return strings.Join(parts, ",")
}
