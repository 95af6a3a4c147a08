package input

import (
	"context"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// Scene is the items that become a scene's geometries, in order. Its clouds become grids.
type Scene []*Item

// SceneOptions say how the clouds of a scene are taken.
type SceneOptions struct {
	// Size is that of their voxels, or 0 if it is not known.
	Size float64
	// Bare allows their attributes to be left out.
	Bare bool
	// Refuse, if set, may object to a cloud.
	Refuse func(name string) error
}

// Scene opens meshes, clouds, saved grids, and volumes as their surfaces. The points beside a mesh's triangles are a cloud, which comes after all
// entries, so that those keep their numbers.
func (r *Reader) Scene(ctx context.Context, entries []Entry, options SceneOptions) (scene Scene, err error) {
	for _, entry := range entries {
		item, err := r.Open(ctx, entry, Want{Kinds: Cloud | Mesh | Grid, Bare: options.Bare, Shown: true})
		if err != nil {
			return nil, err
		}
		// A file without points may be meant as a cloud or as a mesh, and so needs no size.
		if r.EmptyIfFaceless(item); item.Kind() == Cloud && item.file != nil && item.file.Len() == 0 && options.Size == 0 {
			item.Mesh = emptyMesh()
		}
		if item.Kind() != Cloud {
			err = item.Close()
		} else if options.Refuse != nil {
			err = options.Refuse(entry.Name)
		}
		if err != nil {
			return nil, err
		}
		r.NoteUnits(ctx, item)
		r.CountDroppedTriangles(item)
		scene = append(scene, item)
	}
	for _, item := range scene {
		points := LoosePoints(item.Mesh)
		switch name := item.Name() + PointsSuffix; {
		case points == nil:
		case options.Refuse != nil && options.Refuse(name) != nil:
			r.Warnf("%s has %s beside its triangles, left out since only the triangles are used here", item.Name(), english.Plural(points.Len(), "point", ""))
		default:
			scene = append(scene, &Item{names: []string{name}, Points: points, Schema: record.Make(points, 0)})
		}
	}
	return scene, nil
}

// PointsSuffix follows a mesh's name in that of the points beside its triangles.
const PointsSuffix = " (points)"

// LoosePoints returns the points beside a mesh's triangles as a cloud, or nil if there are none.
func LoosePoints(mesh *geom.Mesh) *geom.Cloud {
	if mesh == nil || len(mesh.Points) == 0 {
		return nil
	}
	isPoint := make([]bool, mesh.Vertices.Len())
	for _, vertex := range mesh.Points {
		isPoint[vertex] = true
	}
	return rowsWhere(&mesh.Vertices, func(row int) bool { return isPoint[row] })
}

func emptyMesh() *geom.Mesh { return &geom.Mesh{Vertices: *geom.NewCloud[float32](nil)} }

// EmptyIfFaceless drops the vertices of a mesh that has no triangles, with a warning.
func (r *Reader) EmptyIfFaceless(item *Item) {
	if item.Mesh != nil && item.Mesh.Len() == 0 {
		r.Warnf("%s is a mesh without triangles, so it adds nothing to the scene", item.Name())
		item.Mesh = emptyMesh()
	}
}

// CountDroppedTriangles notes, and warns of, a mesh's triangles that operations on surfaces leave out.
func (r *Reader) CountDroppedTriangles(item *Item) {
	if item.Mesh == nil {
		return
	}
	if item.DroppedTriangles = item.Mesh.Len() - item.Mesh.Finite().Len(); item.DroppedTriangles > 0 {
		r.Warnf("%s: dropped %s with a corner that is not finite", item.Name(), english.Plural(item.DroppedTriangles, "triangle", ""))
	}
}

// Has reports whether an item is of one of the kinds.
func (s Scene) Has(kinds Kind) bool {
	return slices.ContainsFunc(s, func(item *Item) bool { return item.Kind()&kinds != 0 })
}

// Triangles counts those of the meshes.
func (s Scene) Triangles() (count int) {
	for _, item := range s {
		if item.Mesh != nil {
			count += item.Mesh.Len()
		}
	}
	return count
}

// Bounds returns a box around the meshes and grids, and around the voxels of that size that the clouds will fill.
func (s Scene) Bounds(ctx context.Context, size float64) (geom.Box, error) {
	whole := geom.EmptyBox()
	for _, item := range s {
		if item.Mesh != nil {
			whole = whole.Union(item.Mesh.Bounds())
			continue
		}
		box, err := usedBounds(ctx, item.Points)
		if err != nil {
			return whole, err
		}
		size := size
		if item.Voxels != nil {
			size = item.Voxels.Size
		}
		if !box.IsEmpty() {
			for axis, length := range box.Size() {
				box.Min[axis] -= size / 2
				box.Max[axis] = box.Min[axis] + size*(math.Round(length/size)+1)
			}
		}
		whole = whole.Union(box)
	}
	return whole, nil
}

// usedBounds returns the box around the points that make voxels.
func usedBounds(ctx context.Context, points geom.Source) (geom.Box, error) {
	all, err := outofcore.Open(ctx, new(device.Device), points)
	if err != nil {
		return geom.Box{}, err
	}
	defer all.Close()
	used, err := filter.OnlyWithoutWithheld(ctx, all, record.Colors)
	if err != nil {
		return geom.Box{}, err
	}
	defer used.Close()
	intervals, err := used.Intervals(ctx)
	return prim.BoxOf(intervals), err
}
