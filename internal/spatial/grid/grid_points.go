package grid

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/compute/prim"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/spatial/cells"
	"github.com/voxcast/voxcast/internal/spatial/filter"
	"github.com/voxcast/voxcast/internal/spatial/outofcore"
	"github.com/voxcast/voxcast/internal/spatial/reduce"
)

// Points is the recipe for the grid of a source of any size. A nil origin is the default one.
type Points struct {
	Source geom.Source
	Size   float64
	Origin *geom.Vec3
	Mode   ColorMode
	// Survey may be nil.
	Survey *outofcore.Survey
	// Room, if set, stands for the host's. Its giver has then asked the census whether the work is worth starting.
	Room *Room
}

// Room is how many voxels a grid may have.
type Room struct {
	Voxels int
	// Refusal returns the error for more. The census has no sample if the cloud was taken at once.
	Refusal func(Census) error
}

// gatheredBytes is what a voxel takes of the host: in its part, in the whole, and in the copy or the tree made of that.
const gatheredBytes = 96

func (p Points) hostRoom(dev *device.Device) *Room {
	room := memory.Room(dev.HostMemory, dev.HostBudget()/2)
	most := int(min(room/gatheredBytes, mostVoxels))
	return &Room{most, func(census Census) error {
		remedy := "use a larger size"
		if census.Sample != nil {
			remedy = LargerSize(p.Size, 0, most/8*7, census)
			if about := min(float64(census.Points), 2*census.About(p.Size)); about < mostVoxels {
				remedy = memory.OrMore(remedy, dev.HostMemory, max(room, int64(about)*gatheredBytes), room)
			}
		}
		return NoRoom(p.Size, most, remedy)
	}}
}

// NoRoom is the error for a size that gives too many voxels.
func NoRoom(size float64, most int, remedy string) error {
	return fmt.Errorf("%w: voxel size %g gives more than the %d voxels that there is memory for; %s", gpu.ErrTooLarge, size, most, remedy)
}

// Grid has a device build the grid, in parts if need be. Home, which is that device or the host, must have room for it.
func (p Points) Grid(ctx context.Context, dev, home *device.Device) (grid *Grid, err error) {
	all, err := outofcore.Open3D(ctx, dev, p.Source)
	if err != nil {
		return nil, err
	}
	defer all.Close()
	live, err := filter.OnlyWithoutWithheld(ctx, all, record.FirstAttribute)
	if err != nil {
		return nil, err
	}
	defer live.Close()
	if grid, err = p.build(ctx, live, home); err == nil {
		grid.Withheld, grid.Georeference = all.Len()-live.Len(), all.Schema.Georeference
	}
	return grid, err
}

func (p Points) build(ctx context.Context, points *outofcore.Cloud, home *device.Device) (grid *Grid, err error) {
	plan := &outofcore.Voxels{Points: points, Survey: p.Survey, Place: func(bounds []prim.Interval, splits []uint32) (cells.Lattice, error) {
		return cells.OfGrids(bounds, splits, p.Size, p.Origin)
	}}
	defer plan.Close()
	var census Census
	room := p.Room
	if room == nil {
		room = p.hostRoom(home)
	}
	defer func() {
		if errors.Is(err, errNoRoom) {
			err = room.Refusal(census)
		}
	}()
	plan.Accept = func(survey *outofcore.Survey) error {
		census = Census{survey.Points, survey.Sample}
		if p.Room == nil && survey.Points > room.Voxels && census.AtLeast(p.Size) > float64(room.Voxels) {
			return errNoRoom
		}
		return nil
	}
	if done, err := plan.AtOnce(ctx, func(whole outofcore.Part) error {
		own, members, err := onLattice(ctx, whole.Lattice, whole.Cloud, p.Mode)
		if members.Close(); err != nil {
			return err
		}
		if p.Room != nil && own.Counts.Len > room.Voxels {
			own.Close()
			return errNoRoom
		}
		grid, err = own.movedTo(ctx, home)
		return err
	}); done {
		return grid, err
	}
	if err := plan.Cut(ctx); err != nil {
		return nil, err
	}
	voxels, err := p.gather(ctx, plan, room.Voxels)
	if err != nil {
		return nil, err
	}
	if grid, err = fromHostRows(ctx, home, voxels); err == nil {
		grid.Dropped = plan.Dropped
	}
	return grid, err
}

// gather joins the parts' voxels on the host. They come in order.
func (p Points) gather(ctx context.Context, plan *outofcore.Voxels, most int) (*geom.Voxels, error) {
	var indices [][]int32
	var counts [][]uint32
	var colors [][]float32
	total := 0
	if err := plan.EachPart(ctx, func(part outofcore.Part) error {
		own, err := p.voxelsOf(ctx, part)
		if err == nil {
			indices, counts, colors, total = append(indices, own.Index), append(counts, own.Counts), append(colors, own.Colors), total+own.Len()
		}
		if total > min(most, mostVoxels) {
			return errNoRoom
		}
		return err
	}); err != nil {
		return nil, err
	}
	plan.Close()
	voxels := &geom.Voxels{Size: p.Size, Index: slices.Concat(indices...), Counts: slices.Concat(counts...)}
	if plan.Points.Schema.HasColor() {
		voxels.Colors = slices.Concat(colors...)
		if total == 0 {
			voxels.Colors = []float32{}
		}
	}
	for i, axis := range plan.Lattice.Axes {
		voxels.Origin[i] = axis.Origin
	}
	return voxels, nil
}

const mostVoxels = device.MaxElements / 3

// errNoRoom is no gpu.ErrTooLarge, which would have the planner try smaller parts.
var errNoRoom = errors.New("there is no room for the voxels")

func (p Points) voxelsOf(ctx context.Context, part outofcore.Part) (*geom.Voxels, error) {
	if part.Crowd != nil {
		voxel := &geom.Voxels{Index: part.Cell, Counts: []uint32{uint32(part.Crowd.Len())}}
		var err error
		if part.Crowd.Schema.HasColor() {
			voxel.Colors, err = colorOfCrowd(ctx, part.Crowd, p.Mode)
		}
		return voxel, err
	}
	grid, members, err := onLattice(ctx, part.Lattice, part.Cloud, p.Mode)
	if err != nil {
		return nil, err
	}
	defer grid.Close()
	members.Close()
	return grid.Read(ctx)
}

// colorOfCrowd adds up a voxel's colours a block at a time.
func colorOfCrowd(ctx context.Context, points *outofcore.Cloud, mode ColorMode) ([]float32, error) {
	var totals [3]uint64
	var count uint32
	dev, colorSums := points.Device, colorSumsGPU
	if dev.GPU == nil {
		colorSums = colorSumsCPU
	}
	if err := points.Each(ctx, 0, func(block *device.Cloud) error {
		all, err := reduce.OneGroup(ctx, dev, block.Len)
		if err != nil {
			return err
		}
		defer all.Close()
		return withColored(ctx, all, block, func(colored reduce.Groups, own int) error {
			if own == 0 {
				return nil
			}
			sums, err := colorSums(ctx, colored, block.Colors(), mode)
			for channel, sum := range sums {
				totals[channel] = mode.add(totals[channel], sum)
			}
			count += uint32(own)
			return err
		})
	}); err != nil || count == 0 {
		return make([]float32, 3), err
	}
	if dev.GPU != nil {
		return colorGPU(ctx, dev.GPU, totals, count, mode)
	}
	return []float32{colorOf(totals[0], count, mode), colorOf(totals[1], count, mode), colorOf(totals[2], count, mode)}, nil
}
