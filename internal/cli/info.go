package cli

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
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
	*gridInfo
}

// gridInfo describes a saved grid, whose points are its voxels' centres.
type gridInfo struct {
	Voxels int       `json:"voxels"`
	Size   float64   `json:"voxel_size"`
	Origin geom.Vec3 `json:"origin"`
}

func (a *app) infoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "info FILE",
		Short:   "Describe a file: counts, bounds and attributes",
		Example: "  voxcast info scan.las --json",
		Args:    oneFile,
		RunE: job(func(ctx context.Context, args []string) error {
			if err := a.checkDeviceFlag(ctx); err != nil {
				return err
			}
			var info fileInfo
			err := a.withInput(ctx, args[0], format.Options{}, func(file *format.File) (err error) {
				info, err = describe(ctx, file)
				return err
			})
			if err != nil {
				return err
			}
			return a.report(info, info.summary())
		}),
	}
}

func describe(ctx context.Context, file *format.File) (info fileInfo, err error) {
	info.HasColor = file.HasColor()
	var points geom.Source = file
	if file.IsGrid() {
		voxels, err := file.Voxels(ctx)
		if err != nil {
			return info, err
		}
		info.gridInfo, info.HasColor = &gridInfo{voxels.Len(), voxels.Size, voxels.Origin}, voxels.HasColor()
		points = voxels.Centers()
	}
	if file.HasFaces() {
		mesh, err := file.Mesh(ctx)
		if err != nil {
			return info, err
		}
		points, info.Triangles = &mesh.Vertices, mesh.Len()
	}
	for piece, err := range points.Pieces(ctx) {
		if err != nil {
			return info, err
		}
		info.add(piece)
	}
	return info, nil
}

func (info *fileInfo) add(piece *geom.Cloud) {
	info.Points += piece.Len()
	info.Attributes = []string{}
	for _, attribute := range piece.Attributes {
		info.Attributes = append(info.Attributes, attribute.Name)
	}
	switch values := piece.Points.Data.(type) {
	case []float32:
		extendBounds(info, values, piece.Dims())
	case []float64:
		extendBounds(info, values, piece.Dims())
	}
}

// extendBounds serves any number of dimensions, where geom.Box has three.
func extendBounds[T float32 | float64](info *fileInfo, values []T, dims int) {
	info.Precision = fmt.Sprintf("%T", T(0))
	notFinite := func(value T) bool { return !(math.Abs(float64(value)) <= math.MaxFloat64) }
	for point := range slices.Chunk(values, dims) {
		if slices.ContainsFunc(point, notFinite) {
			continue
		}
		if info.FinitePoints++; info.Min == nil {
			info.Min, info.Max = slices.Repeat([]float64{math.Inf(1)}, dims), slices.Repeat([]float64{math.Inf(-1)}, dims)
		}
		for axis, value := range point {
			info.Min[axis], info.Max[axis] = min(info.Min[axis], float64(value)), max(info.Max[axis], float64(value))
		}
	}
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
	attributes := info.Attributes
	if info.HasColor {
		attributes = append([]string{"colour"}, attributes...)
	}
	if len(attributes) > 0 {
		lines = append(lines, "Attributes  "+oneLine(strings.Join(attributes, ", ")))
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
