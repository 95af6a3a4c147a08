package workload

import (
	"fmt"
	"math"
	"slices"

	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/spatial/tsdf"
)

// sampleIndex finds a volume's samples by their place in voxels from its origin.
type sampleIndex struct {
	*tsdf.Host
	first map[tsdf.Block]int
}

func indexSamples(volume *tsdf.Host) sampleIndex {
	index := sampleIndex{volume, map[tsdf.Block]int{}}
	for i, block := range volume.Blocks {
		index.first[block] = i * tsdf.Samples
	}
	return index
}

func (s sampleIndex) voxelsTo(p geom.Vec3) geom.Vec3 { return p.Sub(s.Origin).Scale(1 / s.Size) }

// known returns the index of the sample nearest to a place, if it has a weight.
func (s sampleIndex) known(voxels geom.Vec3) (int, bool) {
	x, y, z := int32(math.Round(voxels[0])), int32(math.Round(voxels[1])), int32(math.Round(voxels[2]))
	first, found := s.first[tsdf.Block{x >> 3, y >> 3, z >> 3}]
	i := first + int(x&7+y&7<<3+z&7<<6)
	return i, found && s.Weight[i] > 0
}

// checkSamples takes the sample nearest to every seventh pixel's point, and finds its means again. One in a hundred may differ,
// since a sample may lie between two pixels, or in a block that a frame only grazes and so passes over.
func checkSamples(volume *tsdf.Host, distinct []fusion.Frame, count int) error {
	index, checked, wrong := indexSamples(volume), 0, 0
	distinct = distinct[:min(count, len(distinct))]
	for _, f := range distinct[:min(len(distinct), 8)] {
		unproject := f.Camera.Unprojection()
		for pixel := 0; pixel < len(f.Depth); pixel += 7 {
			depth := float64(f.Depth[pixel]) / 1000
			if depth == 0 || depth > roomDepthMax {
				continue
			}
			ray := unproject.Apply(geom.Vec3{float64(pixel%f.Camera.Width) + 0.5, float64(pixel/f.Camera.Width) + 0.5, 1})
			voxels := index.voxelsTo(f.Camera.Eye.Add(ray.Scale(depth)))
			place := volume.Origin.Add(geom.Vec3{math.Round(voxels[0]), math.Round(voxels[1]), math.Round(voxels[2])}.Scale(volume.Size))
			want, atSurface := meansOf(place, distinct, count, volume.Truncation)
			if !atSurface {
				continue
			}
			checked++
			i, known := index.known(voxels)
			if !known || float64(volume.Weight[i]) != want.weight || !(math.Abs(float64(volume.Distance[i])-want.distance) < volume.Size/100) ||
				!(colorAt(volume.Color, i).Sub(want.color).Length() < 1e-3) {
				wrong++
			}
		}
	}
	if checked == 0 {
		return fmt.Errorf("no frame sees anything within %d m", roomDepthMax)
	}
	if wrong > checked/100 {
		return fmt.Errorf("%d of %d samples at the surface are not the means of their frames", wrong, checked)
	}
	return nil
}

func colorAt(colors []float32, i int) geom.Vec3 {
	return geom.Vec3{float64(colors[3*i]), float64(colors[3*i+1]), float64(colors[3*i+2])}
}

type sampleMeans struct {
	weight, distance float64
	color            geom.Vec3
}

// meansOf also tells whether a place was seen, and only ever near the surface.
func meansOf(place geom.Vec3, distinct []fusion.Frame, count int, truncation float64) (m sampleMeans, atSurface bool) {
	for i, f := range distinct {
		q := f.Camera.Intrinsic.Apply(f.Camera.Rotation.Apply(place.Sub(f.Camera.Eye)))
		x, y := q[0]/q[2], q[1]/q[2]
		if !(q[2] > 0 && x >= 0 && y >= 0 && x < float64(f.Camera.Width) && y < float64(f.Camera.Height)) {
			continue
		}
		pixel := int(y)*f.Camera.Width + int(x)
		depth := float64(f.Depth[pixel]) / 1000
		if depth == 0 || depth > roomDepthMax || depth-q[2] < -truncation {
			continue
		}
		if depth-q[2] > truncation {
			return m, false
		}
		times, rgb := float64((count-i+len(distinct)-1)/len(distinct)), f.Color[3*pixel:]
		m.weight, m.distance = m.weight+times, m.distance+times*(depth-q[2])
		m.color = m.color.Add(geom.Vec3{float64(rgb[0]), float64(rgb[1]), float64(rgb[2])}.Scale(times / 255))
	}
	return sampleMeans{m.weight, m.distance / m.weight, m.color.Scale(1 / m.weight)}, m.weight > 0
}

// checkSurface requires each vertex to lie where the distance along its edge is zero, and triangles in just those cubes whose
// corners are known and differ in sign. It returns the area.
func checkSurface(volume *tsdf.Host, mesh *geom.Mesh) (area float64, err error) {
	index := indexSamples(volume)
	for v := range mesh.Vertices.Len() {
		if !index.isCrossing(index.voxelsTo(mesh.Vertices.Point(v)), colorAt(mesh.Vertices.Colors, v)) {
			return 0, fmt.Errorf("vertex %d is not at a zero of the volume, with its colour", v)
		}
	}
	filled := map[geom.Vec3]bool{}
	for corners := range slices.Chunk(mesh.Triangles, 3) {
		a, b, c := mesh.Vertices.Point(int(corners[0])), mesh.Vertices.Point(int(corners[1])), mesh.Vertices.Point(int(corners[2]))
		area += b.Sub(a).Cross(c.Sub(a)).Length() / 2
		centre := index.voxelsTo(a.Add(b).Add(c).Scale(1.0 / 3))
		filled[geom.Vec3{math.Floor(centre[0]), math.Floor(centre[1]), math.Floor(centre[2])}] = true
	}
	cut, empty := 0, 0
	for i, weight := range volume.Weight {
		block := volume.Blocks[i/tsdf.Samples]
		cube := geom.Vec3{float64(8*int(block[0]) + i&7), float64(8*int(block[1]) + i>>3&7), float64(8*int(block[2]) + i>>6&7)}
		if weight > 0 && index.isCut(cube) {
			if cut++; !filled[cube] {
				empty++
			}
		}
	}
	if cut == 0 || empty > 0 || len(filled) > cut+cut/1000 { // a triangle may lie in a cube's face
		return 0, fmt.Errorf("the surface cuts %d cubes, of which %d are empty, and %d hold triangles", cut, empty, len(filled))
	}
	return area, nil
}

func (s sampleIndex) isCrossing(voxels, color geom.Vec3) bool {
	for axis := range voxels {
		low, high := voxels, voxels
		low[axis], high[axis] = math.Floor(voxels[axis]), math.Floor(voxels[axis])+1
		a, knownA := s.known(low)
		b, knownB := s.known(high)
		share := float64(s.Distance[a] / (s.Distance[a] - s.Distance[b]))
		want := geom.Vec3{math.Round(low[0]), math.Round(low[1]), math.Round(low[2])}
		want[axis] += share
		blend := colorAt(s.Color, a).Scale(1 - share).Add(colorAt(s.Color, b).Scale(share))
		if knownA && knownB && want.Sub(voxels).Length() < 0.01 && blend.Sub(color).Length() < 0.02 {
			return true
		}
	}
	return false
}

func (s sampleIndex) isCut(cube geom.Vec3) bool {
	inside := 0
	for corner := range 8 {
		i, known := s.known(cube.Add(geom.Vec3{float64(corner & 1), float64(corner >> 1 & 1), float64(corner >> 2)}))
		if !known {
			return false
		}
		if s.Distance[i] < 0 {
			inside++
		}
	}
	return inside%8 != 0
}
