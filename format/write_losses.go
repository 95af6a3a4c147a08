package format

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/las"
	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/format/internal/pcd"
	"github.com/voxcast/voxcast/format/internal/ply"
	"github.com/voxcast/voxcast/geom"
)

// capacity is what a format holds besides coordinates.
type capacity struct {
	faces, georeference, rowSplits bool
	// perPoint names what it loses of the points, their colours and their attributes.
	perPoint func(*geom.Mesh) []string
}

var capacities = map[string]capacity{
	".ply": {faces: true, perPoint: lostInRows(ply.Rules)},
	".pcd": {perPoint: lostInRows(pcd.Rules)},
	".las": {georeference: true, perPoint: las.Losses},
	".xyz": {perPoint: lostInRows(flat.XYZ.Rules)},
	".txt": {perPoint: lostInRows(flat.TXT.Rules)},
	".csv": {perPoint: lostInRows(flat.CSV.Rules)},
	".npy": {perPoint: lostBesideCoordinates},
	".npz": {faces: true, rowSplits: true, perPoint: lostInArchive},
	".obj": {faces: true, perPoint: func(mesh *geom.Mesh) []string { return lostAttributes(&mesh.Vertices, flat.IsNormals) }},
	".stl": {faces: true, perPoint: lostBesideCorners},
}

// Losses names each thing that Write would leave out of a *geom.Cloud or *geom.Mesh, or change, because path's format
// cannot hold it. The words are for people. The list is empty if nothing is lost, or if Write would refuse the value.
func Losses(path string, value any) []string {
	lost := []string{}
	mesh, ok := value.(*geom.Mesh)
	if !ok {
		mesh, ok = counterpart(value).(*geom.Mesh)
	}
	holds, known := capacities[strings.ToLower(filepath.Ext(path))]
	if !ok || !known || validate(mesh) != nil {
		return lost
	}
	if !holds.faces && mesh.Len() > 0 {
		lost = append(lost, "the faces")
	}
	lost = append(lost, holds.perPoint(mesh)...)
	if system := mesh.Vertices.Georeference; !holds.georeference && system != nil && (system.WKT != "" || len(system.GeoKeys) > 0) {
		lost = append(lost, "the coordinate system")
	}
	if !holds.rowSplits && len(mesh.Vertices.RowSplits) > 2 {
		lost = append(lost, "the row splits")
	}
	if mesh.Vertices.Frame == geom.CameraFrame {
		lost = append(lost, "the depth image's rows and columns")
	}
	return lost
}

func lostInRows(rules flat.Rules) func(*geom.Mesh) []string {
	return func(mesh *geom.Mesh) []string {
		rows, err := rules.Lay(&mesh.Vertices)
		if err != nil {
			return nil
		}
		return rows.Losses
	}
}

func lostInArchive(mesh *geom.Mesh) (lost []string) {
	for i, name := range numpy.AttributeNames(&mesh.Vertices) {
		if was := mesh.Vertices.Attributes[i].Name; name != was {
			lost = append(lost, flat.Renamed(was, name))
		}
	}
	return lost
}

func lostBesideCoordinates(mesh *geom.Mesh) (lost []string) {
	if len(mesh.Vertices.Colors) > 0 {
		lost = append(lost, "the colours")
	}
	return append(lost, lostAttributes(&mesh.Vertices, func(geom.NamedArray) bool { return false })...)
}

func lostBesideCorners(mesh *geom.Mesh) []string {
	unused, used := mesh.Vertices.Len(), make([]bool, mesh.Vertices.Len())
	for _, corner := range mesh.Triangles {
		if !used[corner] {
			unused, used[corner] = unused-1, true
		}
	}
	lost := lostBesideCoordinates(mesh)
	if unused > 0 {
		lost = append(lost, fmt.Sprintf("the points that no face uses (%d)", unused))
	}
	return lost
}

// lostAttributes names all of a cloud's attributes but the kept ones.
func lostAttributes(cloud *geom.Cloud, kept func(geom.NamedArray) bool) []string {
	var names []string
	for _, attribute := range cloud.Attributes {
		if !kept(attribute) {
			names = append(names, strconv.Quote(attribute.Name))
		}
	}
	switch len(names) {
	case 0:
		return nil
	case 1:
		return []string{"the attribute " + names[0]}
	}
	return []string{"the attributes " + strings.Join(names, ", ")}
}
