package icp

import (
	"context"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/spatial/bvh"
	"github.com/voxcast/voxcast/internal/spatial/neighbors"
)

// corePairs is how many a core takes at a time.
const corePairs = 256

// runCPU is run on cpu.
func (p *problem) runCPU(ctx context.Context, s *stage) error {
	tracks := s.tracks
	blocks := parallel.Blocks(int(s.Count), corePairs)
	partial, last := make([]wideSums, blocks*len(tracks)), make([]uint32, int(s.Count)*len(tracks))
	for i := range last {
		last[i] = neighbors.None
	}
	for range max(s.steps, 1) {
		if err := parallel.For(ctx, len(partial), 1, func(block, _, _ int) {
			if t, first := block/blocks, block%blocks*corePairs; tracks[t].State == running {
				partial[block] = p.sumBlock(s, &tracks[t], first, last[t*int(s.Count):][first:min(first+corePairs, int(s.Count))])
			}
		}); err != nil {
			return err
		}
		for i := range tracks {
			if t := &tracks[i]; t.State == running {
				if t.Sums = total(partial[i*blocks:][:blocks]); s.steps > 0 {
					t.step(&s.level)
				}
			}
		}
	}
	return nil
}

// sumBlock pairs some queries, from the first given. Last holds the row that each was paired with before.
func (p *problem) sumBlock(s *stage, t *track, first int, last []uint32) (sum wideSums) {
	points := p.points.Single().Host
	pose, reach := t.pose(), float64(s.reach(t.Scale))
	var ties []bvh.Nearest
	for i := range last {
		query := s.queries[(first+i)*int(s.Width):]
		pair := pair{point: moved(&pose.Linear, query, &pose.Translation)}
		if s.isOnMesh() {
			if pair.point.Length() > farthestQuery {
				continue
			}
			ties = p.mesh.Closest(p.mesh.Local(p.centre.Add(pair.point.Scale(p.size))), ties)
			normal := ties[0].Normal()
			pair.offset, pair.targetNormal = pair.point.Sub(p.local(p.mesh.World(ties[0].Point))), widen(normal[:])
			if pair.offset.Length() > reach {
				continue
			}
		} else {
			mostSquare := reach * reach
			if last[i] != neighbors.None {
				offset := pair.point.Sub(widen(points[3*last[i]:]))
				mostSquare = min(mostSquare, neighbors.Square(offset[0], offset[1], offset[2]))
			}
			if last[i] = p.index.Nearest(s.target, pair.point, mostSquare); last[i] == neighbors.None {
				continue
			}
			pair.offset, pair.targetNormal = pair.point.Sub(widen(points[3*last[i]:])), widen(p.normals.Host[3*last[i]:])
		}
		if t.Term != inlierTerm {
			pair.normal = moved(&pose.Linear, query[3:], &geom.Vec3{})
		}
		sum.add(t.Term, &pair, float64(t.Scale), float64(s.Spacing))
	}
	return sum
}

func moved(m *geom.Mat3, v []float32, shift *geom.Vec3) geom.Vec3 {
	x, y, z := float64(v[0]), float64(v[1]), float64(v[2])
	return geom.Vec3{m[0][0]*x + m[0][1]*y + m[0][2]*z + shift[0], m[1][0]*x + m[1][1]*y + m[1][2]*z + shift[1], m[2][0]*x + m[2][1]*y + m[2][2]*z + shift[2]}
}

// wideSums are sums in float64, in the same order.
type wideSums [30]float64

func (s *wideSums) add(term term, p *pair, scale, spacing float64) {
	information, residual, weight := term.weigh(p, scale, spacing)
	s[27], s[28], s[29] = s[27]+weight, s[28]+weight*residual, s[29]+weight*residual*residual
	if term == inlierTerm {
		return
	}
	x, y, z := p.point[0], p.point[1], p.point[2]
	jacobian := [6]geom.Vec3{{0, -z, y}, {z, 0, -x}, {-y, x, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}
	for row, at := 0, 0; row < 6; row++ {
		pull := information.apply(jacobian[row])
		a, b, c := weight*pull[0], weight*pull[1], weight*pull[2]
		for column := range row + 1 {
			s[at] += a*jacobian[column][0] + b*jacobian[column][1] + c*jacobian[column][2]
			at++
		}
		s[21+row] += a*p.offset[0] + b*p.offset[1] + c*p.offset[2]
	}
}

func total(parts []wideSums) sums {
	var wide wideSums
	for i := range parts {
		for k := range wide {
			wide[k] += parts[i][k]
		}
	}
	var all [len(wide)]float32
	for k, sum := range wide {
		all[k] = float32(sum)
	}
	return sums{Hessian: [21]float32(all[:]), Gradient: [6]float32(all[21:]), Weight: all[27], Residuals: all[28], Squares: all[29]}
}
