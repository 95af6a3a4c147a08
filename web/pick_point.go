package web

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/render/layer"
	"github.com/voxcast/voxcast/internal/render/picture"
	"github.com/voxcast/voxcast/internal/viewer/pointindex"
	"github.com/voxcast/voxcast/internal/viewer/wire"
)

const (
	mostPickRadius = 64
	// A pick reads nodes in batches of pickBatch points. Once it has a point it reads no more than mostPicked, which
	// only a cone from far away can hold.
	pickBatch, mostPicked = 1 << 16, 1 << 20
)

// A pointSearch looks for what is nearest the eye in a cone.
type pointSearch struct {
	cone pointindex.Cone
	clip *geom.Box
	// best is the nearest so far, at depth.
	best  *layer.Pick
	depth float64
}

func (s *session) pickPoint(ctx context.Context, r wire.Request, view picture.View) (hit *layer.Pick, err error) {
	if r.Radius < 0 || r.Radius > mostPickRadius {
		return nil, fmt.Errorf("the radius is %g; give one of up to %d pixels", r.Radius, mostPickRadius)
	}
	origin, direction := view.Ray(r.X, r.Y)
	rim, outwards := view.Ray(r.X+max(r.Radius, 0.5), r.Y)
	cone := pointindex.Cone{Apex: origin, Direction: direction.Unit(), Radius: rim.Sub(origin).Length(), Slope: outwards.Sub(direction).Length() / direction.Length()}
	err = s.scene.turns.Take(ctx, s.role, &s.scene.turns.Others, func() error {
		return s.scene.withNodes(func(m *model, nodes map[int]shownNodes) error {
			search := pointSearch{cone: cone, clip: s.scene.clipBox(), depth: math.Inf(1)}
			if err := search.amongSurfaces(ctx, m); err != nil {
				return err
			}
			for at, p := range m.shown {
				if err := search.amongNodes(ctx, m, at, nodes[p.id].tree); err != nil {
					return err
				}
			}
			if hit = search.best; hit != nil {
				hit.Layer = m.shown[hit.Layer].id
			}
			return nil
		})
	})
	return hit, err
}

// amongSurfaces finds the first mesh or saved grid on the cone's axis. It passes through the voxels of clouds.
func (s *pointSearch) amongSurfaces(ctx context.Context, m *model) error {
	const mostVoxels = 64
	if !slices.ContainsFunc(m.shown, func(p part) bool { return !p.isCloud() }) {
		return nil
	}
	window := picture.ClipWindow(s.clip, s.cone.Apex, s.cone.Direction)
	for range mostVoxels {
		hit, err := m.built.Locate(ctx, s.cone.Apex, s.cone.Direction, window)
		if hit == nil {
			return err
		}
		depth, _ := s.cone.Depth(hit.Position)
		if !m.shown[hit.Layer].isCloud() {
			s.best, s.depth = hit, depth
			return nil
		}
		if window.TNear = depth + m.built.Grid(hit.Layer).Size()/4; window.TFar != nil && window.TNear > *window.TFar {
			break
		}
	}
	return nil
}

// amongNodes goes through a layer's nodes from front to back. Its tree is nil if it is no cloud.
func (s *pointSearch) amongNodes(ctx context.Context, m *model, at int, tree *pointindex.Tree) error {
	if tree == nil {
		return nil
	}
	isClipped := func(geom.Box) bool { return true }
	if s.clip != nil {
		isClipped = pointindex.InBox(*s.clip)
	}
	for found, read := tree.Along(s.cone, isClipped), 0; len(found) > 0 && found[0].Depth < s.depth && (read < mostPicked || s.best == nil); {
		var keys []pointindex.Key
		for end := read + pickBatch; len(found) > 0 && found[0].Depth < s.depth && read < end; found = found[1:] {
			node, _ := tree.Node(found[0].Key)
			keys, read = append(keys, node.Key), read+node.Count
		}
		points, err := m.shown[at].readNodes(ctx, tree, keys...)
		if err != nil {
			return err
		}
		nearest := -1
		for row := range points.Len() {
			p := points.Point(row)
			if depth, isInside := s.cone.Depth(p); isInside && depth < s.depth && isClipped(geom.Box{Min: p, Max: p}) {
				nearest, s.depth = row, depth
			}
		}
		if nearest >= 0 {
			if s.best, err = m.describePoint(ctx, at, tree, record.Cut(points, nearest, nearest+1)); err != nil {
				return err
			}
		}
	}
	return nil
}
