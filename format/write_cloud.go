package format

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format/internal/flat"
	"github.com/voxcast/voxcast/format/internal/gltf"
	"github.com/voxcast/voxcast/format/internal/las"
	"github.com/voxcast/voxcast/format/internal/numpy"
	"github.com/voxcast/voxcast/format/internal/obj"
	"github.com/voxcast/voxcast/format/internal/output"
	"github.com/voxcast/voxcast/format/internal/pcd"
	"github.com/voxcast/voxcast/format/internal/ply"
	"github.com/voxcast/voxcast/format/internal/stl"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/crs"
	"github.com/voxcast/voxcast/internal/compute/record"
)

// cloudFormat is a format for clouds and meshes, and what it holds besides each point's values.
type cloudFormat struct {
	extension                      string
	plan                           output.Planner
	faces, georeference, rowSplits bool
	// scan stands for the viewpoint, and the rows and columns.
	scan bool
	// units stands for those that no coordinate system states.
	units bool
}

// cloudFormats has an extension before any shorter one that ends it.
var cloudFormats = []cloudFormat{
	{extension: ".ply", plan: ply.Plan, faces: true},
	{extension: ".pcd", plan: pcd.Plan, scan: true},
	{extension: ".las", plan: las.Plan, georeference: true},
	{extension: ".copc.laz", plan: las.PlanCOPC, georeference: true},
	{extension: ".laz", plan: las.PlanCompressed, georeference: true},
	{extension: ".xyz", plan: flat.XYZ.Plan},
	{extension: ".txt", plan: flat.TXT.Plan},
	{extension: ".csv", plan: flat.CSV.Plan},
	{extension: ".npy", plan: numpy.PlanPoints},
	{extension: ".npz", plan: numpy.PlanArchive, faces: true, georeference: true, rowSplits: true, scan: true, units: true},
	{extension: ".obj", plan: obj.Plan, faces: true},
	{extension: ".stl", plan: stl.Plan, faces: true},
	{extension: ".glb", plan: gltf.Plan, faces: true},
}

func findCloudFormat(path string) (cloudFormat, error) {
	var extensions []string
	for _, f := range cloudFormats {
		if strings.HasSuffix(strings.ToLower(path), f.extension) {
			return f, nil
		}
		extensions = append(extensions, f.extension)
	}
	return cloudFormat{}, wrongExtension(extensions)
}

// Written tells of a cloud that was saved.
type Written struct {
	// Points is the number of points in the file.
	Points int
	// Lost is what [Losses] would say of the whole cloud.
	Lost []string
	// Warnings has a line for each way in which well-known programs will misread the file.
	Warnings []string
}

// WriteCloud saves the points of any source, such as a [File] or [Tiles], with the bytes that [Write] gives a cloud
// of them. It holds only a few pieces in memory, and as a rule reads the source once. It reads it again if the file's
// layout depends on values that come late, as the scale of a LAS file does when the source has none.
func WriteCloud(ctx context.Context, path string, src geom.Source) (Written, error) {
	return writeCloud(ctx, path, src, nil)
}

// writeCloud takes the mesh whose vertices the source is, if there is one.
func writeCloud(ctx context.Context, path string, src geom.Source, mesh *geom.Mesh) (Written, error) {
	f, err := findCloudFormat(path)
	if err == nil && src == nil {
		err = errors.New("the source of points is nil")
	}
	if err == nil {
		err = validate(src)
	}
	if err != nil {
		return Written{}, inFile(path, err)
	}
	stream := &output.Stream{Source: src, Mesh: mesh, Planner: f.plan}
	if err := stream.Write(ctx, path); err != nil {
		if stream.SourceFailure != nil && ctx.Err() == nil { // It names its own file.
			return Written{}, stream.SourceFailure
		}
		return Written{}, inFile(path, err)
	}
	written := Written{Points: stream.Rows, Lost: f.lost(stream)}
	for _, words := range stream.Warnings {
		written.Warnings = append(written.Warnings, path+" "+words)
	}
	return written, nil
}

// Losses names each thing that Write would leave out of a *geom.Cloud or *geom.Mesh, or change, because path's format
// cannot hold it. The words are for people. The list is empty if nothing is lost, or if Write would refuse the value.
func Losses(path string, value any) []string {
	if voxels, ok := value.(*geom.Voxels); ok && voxels != nil {
		return gridLosses(path, voxels)
	}
	if raster, ok := value.(*geom.Raster); ok && raster != nil {
		return rasterLosses(path, raster)
	}
	f, err := findCloudFormat(path)
	if err != nil || !isCloudOrMesh(value) || validate(value) != nil {
		return []string{}
	}
	cloud, mesh := partsOf(value)
	stream := &output.Stream{Source: cloud, Mesh: mesh, Planner: f.plan, Schema: record.Make(cloud, 0), Rows: cloud.Len()}
	if _, err := stream.Survey(context.Background()); err != nil {
		return []string{}
	}
	return f.lost(stream)
}

func isCloudOrMesh(value any) bool {
	switch value.(type) {
	case *geom.Cloud, *geom.Mesh:
		return true
	}
	return false
}

// partsOf returns a cloud, or a mesh's vertices and the mesh.
func partsOf(value any) (*geom.Cloud, *geom.Mesh) {
	if mesh, ok := value.(*geom.Mesh); ok {
		return &mesh.Vertices, mesh
	}
	return value.(*geom.Cloud), nil
}

func (f cloudFormat) lost(s *output.Stream) []string {
	lost := append([]string{}, s.Lost...)
	if !f.faces && s.Mesh != nil && s.Mesh.Len() > 0 {
		lost = slices.Insert(lost, 0, "the faces")
	}
	if f.faces && s.Mesh != nil && len(s.Mesh.Points) > 0 {
		lost = append(lost, "which vertices are points beside the faces")
	}
	if system := s.Schema.Georeference; !f.georeference && system != nil && (system.WKT != "" || len(system.GeoKeys) > 0) {
		lost = append(lost, "the coordinate system")
	}
	if reference := s.Schema.Georeference; !f.georeference && reference != nil {
		lost = append(lost, las.LostMetadata(reference.LAS)...)
	}
	if reference := s.Schema.Georeference; !f.units && reference != nil {
		lost = append(lost, lostUnits(reference)...)
	}
	if !f.rowSplits && len(s.Schema.RowSplits) > 2 {
		lost = append(lost, "the row splits")
	}
	if !f.scan && s.Schema.Viewpoint != nil {
		lost = append(lost, "the sensor's pose")
	}
	if !f.scan && output.IsImage(s.Schema, s.Rows) {
		lost = append(lost, "the rows and columns")
	}
	return append(lost, s.Schema.Omitted...)
}

// lostUnits leaves out metres, which readers take for granted.
func lostUnits(reference *geom.Georeference) []string {
	switch units := crs.UnitsOf(reference); {
	case reference.HeightUnit != "" && units.AreMixed():
		return []string{fmt.Sprintf("the units (%s, and %s for z)", units.Horizontal.Plural(), units.Vertical.Plural())}
	case crs.UnitNamed(reference.Unit).Name != "" && units.Horizontal != crs.Metre:
		return []string{"the unit (" + units.Horizontal.Plural() + ")"}
	}
	return nil
}
