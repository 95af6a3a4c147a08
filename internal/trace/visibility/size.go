package visibility

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
)

// defaultSize is wide enough that hardly a voxel on a surface is empty by chance, even where points are sparser than
// most, and on sparse walls. It is 1 if they have no spacing.
func defaultSize(ctx context.Context, survey *outofcore.Survey, stretch float64) (float64, error) {
	const probes, neighbours, sparse, margin = 256, 12, 0.9, 1.25
	var sample []geom.Vec3
	for row := range survey.Sample.Len() {
		if p := survey.Sample.Point(row); p.IsFinite() {
			sample = append(sample, geom.Vec3{p[0], p[1], p[2] / stretch})
		}
	}
	if len(sample) <= neighbours {
		return 1, nil
	}
	random, radii := rand.New(rand.NewPCG(1, 2)), make([]float64, probes)
	rows := make([]int, probes)
	for i := range rows {
		rows[i] = random.IntN(len(sample))
	}
	parallel.Do(probes, func(i int) { radii[i] = radiusAround(sample[rows[i]], sample, neighbours) })
	slices.Sort(radii)
	// On a surface, the disc of that radius holds so many of the sample's points.
	share := float64(survey.Sample.Len()) / float64(survey.Points)
	spacing := func(quantile float64) float64 {
		return radii[int(quantile*(probes-1.)+0.5)] * math.Sqrt(math.Pi/neighbours)
	}
	onWalls, err := wallSpacing(ctx, sample, spacing(0.5))
	if err != nil {
		return 0, err
	}
	size := cells.SizeAbove(max(margin*spacing(sparse), onWalls) * math.Sqrt(share))
	if cells.CheckSize(size) != nil {
		return 1, nil
	}
	return size, nil
}

// radiusAround returns the distance of the nth nearest place that has a point, other than the centre.
func radiusAround(centre geom.Vec3, points []geom.Vec3, n int) float64 {
	nearest := slices.Repeat([]float64{math.Inf(1)}, n)
	for i := range points {
		x, y, z := points[i][0]-centre[0], points[i][1]-centre[1], points[i][2]-centre[2]
		if squared := float64(x*x) + float64(y*y) + float64(z*z); squared < nearest[n-1] && squared > 0 {
			at, _ := slices.BinarySearch(nearest, squared)
			copy(nearest[at+1:], nearest[at:])
			nearest[at] = squared
		}
	}
	return math.Sqrt(nearest[n-1])
}

// bulkOf returns the box around all of a sample but its strays. It is empty if no point is finite.
func bulkOf(sample *geom.Cloud) geom.Box {
	const strays = 0.002 // on each side
	box := geom.EmptyBox()
	for axis := range 3 {
		var values []float64
		for row := range sample.Len() {
			if p := sample.Point(row); p.IsFinite() {
				values = append(values, p[axis])
			}
		}
		if slices.Sort(values); len(values) > 0 {
			skipped := min(int(math.Ceil(strays*float64(len(values)))), (len(values)-1)/2)
			box.Min[axis], box.Max[axis] = values[skipped], values[len(values)-1-skipped]
		}
	}
	return box
}

// withinReach narrows bounds that rays could not cross to the surroundings of the bulk, so that strays hide nothing.
func withinReach(bounds []prim.Interval, bulk geom.Box, size, stretch float64) ([]prim.Interval, error) {
	const mostBlocks = grid.MostAcross - 4
	bounds = slices.Clone(bounds)
	for axis, width := range [3]float64{2 * size, 2 * size, 2 * size * stretch} {
		b := &bounds[axis]
		if b.High-b.Low <= mostBlocks*width {
			continue
		}
		across := bulk.Size()[axis] / width
		if across > mostBlocks {
			return nil, fmt.Errorf("%w: the cloud is %.0f voxels wide, but rays can cross at most %d; use a size of at least %g",
				gpu.ErrTooLarge, 2*across, 2*mostBlocks, cells.SizeAbove(size*across/mostBlocks))
		}
		spare := (mostBlocks - across) / 2 * width
		b.Low, b.High = max(b.Low, bulk.Min[axis]-spare), min(b.High, bulk.Max[axis]+spare)
	}
	return bounds, nil
}

// What a block takes at the peak, while its corners are sorted or its cells are fitted. On a GPU the host only gathers it.
const blockBytes, gatheredBytes = 600, 160

// mostBlocks returns how many there is room for.
func mostBlocks(ctx context.Context, dev *device.Device) (int, error) {
	const mostCorners = device.MaxElements / 3
	host := int(memory.Room(dev.HostMemory, dev.HostBudget()/2))
	if dev.GPU == nil {
		return min(host/blockBytes, mostCorners/8), nil
	}
	_, kept, err := dev.GPU.Room(ctx)
	// Its corners are the largest array, and a kernel may bind only a share of the segments to each.
	bound := int(dev.GPU.Limits.BindingBytes) * max(1, int(dev.GPU.Limits.StorageBindings)/4) / (8 * 12)
	return min(host/gatheredBytes, int(dev.GPU.Usable()-kept)/blockBytes, bound, mostCorners/8), err
}

// noRoom is the error for a size that gives more blocks than the most.
func noRoom(census grid.Census, size float64, most int) error {
	remedy := "use a larger size"
	if width, fits := grid.SizeThatFits(2*size, 0, most/8*7, census); fits {
		remedy = fmt.Sprintf("use a size of at least %g", cells.SizeAbove(width/2))
	}
	return fmt.Errorf("%w: voxel size %g gives more voxels than there is memory for; %s", gpu.ErrTooLarge, size, remedy)
}
