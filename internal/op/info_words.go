package op

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/compute/crs"
)

func (info *fileInfo) summary() string {
	var lines []string
	add := func(heading string, rows ...string) {
		for _, row := range rows {
			if row != "" {
				lines, heading = append(lines, fmt.Sprintf("%-12s%s", heading, OneLine(row))), ""
			}
		}
	}
	if grid := info.gridInfo; grid != nil {
		add("Voxels", fmt.Sprintf("%s of size %g", humanize.Comma(int64(grid.Voxels)), grid.Size))
		add("Origin", info.vector(grid.Origin[:]))
	} else if v := info.Volume; v != nil {
		add("Volume", fmt.Sprintf("%s of size %g in %s, truncated at %g", Counted(v.Voxels, "known voxel"), v.Size, Counted(v.Blocks, "block"), v.Truncation))
		add("Weights", fmt.Sprintf("up to %g", v.MaxWeight))
	} else {
		add("Points", fmt.Sprintf("%s (%s finite), %s", humanize.Comma(int64(info.Points)), humanize.Comma(int64(info.FinitePoints)), info.Precision))
	}
	if info.Triangles > 0 {
		add("Triangles", humanize.Comma(int64(info.Triangles)))
	}
	add("Min", info.vector(info.Min))
	add("Max", info.vector(info.Max))
	add("System", withHeight(info.system.String(), info.heightSystem.String()))
	add("Unit", withHeight(info.unit.Name, info.HeightUnit))
	if info.Density != nil {
		add("Density", fmt.Sprintf("%s points to a square %s, over %s square %s",
			threeDigits(*info.Density), cmp.Or(info.unit.Name, "unit"), threeDigits(info.area), crs.Unit{Name: cmp.Or(info.unit.Name, "unit")}.Plural()))
	}
	add("Classes", info.shares(info.classes, attribute.ClassName)...)
	add("Returns", info.shares(info.returns, func(float64) string { return "" })...)
	attributes := info.Attributes
	if info.HasColor {
		attributes = append([]string{"colour"}, attributes...)
	}
	add("Attributes", strings.Join(attributes, ", "))
	add("Ranges", info.rangeRows()...)
	return strings.Join(lines, "\n")
}

func withHeight(across, up string) string {
	if up == "" || up == across {
		return across
	}
	return cmp.Or(across, "not stated") + "; for z, " + up
}

func threeDigits(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', 2, 64), 64) // It is a number.
	return humanize.Commaf(rounded)
}

// shares gives a row for each value, with its name and its share of the points.
func (info *fileInfo) shares(counts map[float64]int, nameOf func(float64) string) (rows []string) {
	const mostRows = 32
	values := slices.Sorted(maps.Keys(counts))
	for _, value := range values[:min(len(values), mostRows)] {
		rows = append(rows, fmt.Sprintf("%-22s %13s %5.1f%%",
			keyOf(value)+" "+nameOf(value), humanize.Comma(int64(counts[value])), 100*float64(counts[value])/float64(info.Points)))
	}
	if len(values) > mostRows {
		rows = append(rows, fmt.Sprintf("and %d more, which --json lists", len(values)-mostRows))
	}
	return rows
}

func (info *fileInfo) rangeRows() (rows []string) {
	for _, name := range info.Attributes {
		if ends := info.Ranges[name]; ends != nil {
			least, _ := json.Marshal(ends[0]) // Both are finite numbers.
			greatest, _ := json.Marshal(ends[1])
			rows = append(rows, fmt.Sprintf("%-22s %s to %s", name, least, greatest))
		}
	}
	return rows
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
