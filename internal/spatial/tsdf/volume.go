// Package tsdf holds a sparse truncated signed distance volume on a device, and fuses depth frames into it.
package tsdf

import (
	"cmp"
	"fmt"
	"math"
	"sync"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/gpu"
	"github.com/voxcast/voxcast/internal/spatial/cells"
)

const (
	// Side is the number of samples along a block's edge, and Samples that in a block. Sample (i,j,k) of a block is
	// its element i + Side*(j + Side*k).
	Side    = geom.BlockSide
	Samples = Side * Side * Side
	// MaxBlock bounds a block's coordinates, so that those of its samples fit 32 bits.
	MaxBlock = 1 << 27
	// MaxBlocks keeps the colours within one array.
	MaxBlocks = device.MaxElements / (3 * Samples)
	// DefaultTruncation and MaxTruncation are in voxels.
	DefaultTruncation = 3
	MaxTruncation     = 64
)

// Layout says where a volume's samples lie and what they hold.
type Layout struct {
	// Sample (i,j,k) of block b lies at Origin + (Side*b + (i,j,k))*Size. Origin is a multiple of a block's edge.
	Origin geom.Vec3
	Size   float64
	// Truncation is the largest distance either way. It is a length, like Size and the distances.
	Truncation float64
	Colored    bool
}

// Edge returns the length of a block's edge.
func (l Layout) Edge() float64 { return Side * l.Size }

// Corner returns the place of a block's first sample.
func (l Layout) Corner(b Block) geom.Vec3 {
	return l.Origin.Add(geom.Vec3{float64(b[0]), float64(b[1]), float64(b[2])}.Scale(l.Edge()))
}

// Place returns that of one of a block's samples.
func (l Layout) Place(b Block, sample int) geom.Vec3 {
	return l.Corner(b).Add(geom.Vec3{float64(sample % Side), float64(sample / Side % Side), float64(sample / (Side * Side))}.Scale(l.Size))
}

// BlockBytes returns the memory of one block's samples.
func (l Layout) BlockBytes() int { return 4 * Samples * (2 + l.channels()) }

func (l Layout) channels() int {
	if l.Colored {
		return 3
	}
	return 0
}

// Validate reports a layout that no volume can have.
func (l Layout) Validate() error {
	if err := cells.CheckSize(l.Size); err != nil {
		return err
	}
	if voxels := l.Truncation / l.Size; !(voxels > 0.999 && voxels < MaxTruncation+0.001) {
		return fmt.Errorf("the truncation is %g, which is %.3g voxels; it must be from 1 to %d voxels", l.Truncation, voxels, MaxTruncation)
	}
	if !l.Origin.IsFinite() {
		return fmt.Errorf("the origin is %v; it must be finite", l.Origin)
	}
	return nil
}

// Field is some float32 values for each sample of a volume, block after block in the order of their slots.
// It may go on past the last block, with zeros.
type Field struct {
	Host   []float32   // on cpu
	Buffer *gpu.Buffer // on a GPU
}

// Volume is blocks of samples on a device. Adding blocks may replace its fields' memory. Goroutines that share
// it call its methods within Use.
type Volume struct {
	Device *device.Device
	Layout
	// Directory lists the blocks, on the host.
	Directory
	// Distance is positive in front of the surface. A Weight of 0 means unknown. Color, if the volume is Colored, is
	// red, green and blue from 0 to 1 for each sample in turn. They lack the last few frames until Flush.
	Distance, Weight, Color Field
	// FirstCamera and Georeference are as in a geom.Volume.
	FirstCamera  *geom.Pose
	Georeference *geom.Georeference

	capacity int // in blocks
	waiting  batch
	strips   []strip // for their memory
	closed   bool
	turn     sync.Mutex
}

// New returns a volume without blocks.
func New(dev *device.Device, layout Layout) (*Volume, error) {
	if err := cmp.Or(dev.Check(), layout.Validate()); err != nil {
		return nil, err
	}
	return &Volume{Device: dev, Layout: layout}, nil
}

// Anchor moves the origin of a volume that has no blocks yet to the corner of the block that holds a place.
func (v *Volume) Anchor(near geom.Vec3) {
	if v.Len() > 0 {
		return
	}
	for axis, x := range near {
		v.Origin[axis] = math.Floor(x/v.Edge()) * v.Edge()
	}
}

// Frame tells how the world's axes lie from where the first camera had the foot of its picture. A map has z up.
func (v *Volume) Frame() geom.Frame {
	const mostly = 0.7
	switch {
	case v.FirstCamera == nil || v.Georeference != nil:
		return geom.WorldFrame
	case v.FirstCamera.Rotation[1][1] > mostly:
		return geom.CameraFrame
	case v.FirstCamera.Rotation[1][1] < -mostly:
		return geom.YUpFrame
	}
	return geom.WorldFrame
}

// Check reports a volume that can no longer be used.
func (v *Volume) Check() error {
	if v == nil || v.closed {
		return fmt.Errorf("the volume is %w", gpu.ErrClosed)
	}
	return v.Device.Check()
}

// Use has the volume to itself while it calls work, unless Check fails.
func (v *Volume) Use(work func(*Volume) error) error {
	if v != nil {
		v.turn.Lock()
		defer v.turn.Unlock()
	}
	if err := v.Check(); err != nil {
		return err
	}
	return work(v)
}

// Close waits for its turn and frees the volume. A nil or closed one is left alone.
func (v *Volume) Close() {
	if v == nil {
		return
	}
	v.turn.Lock()
	defer v.turn.Unlock()
	for _, field := range v.fields() {
		field.Buffer.Free()
		*field.Field = Field{}
	}
	v.Directory, v.capacity, v.waiting, v.strips, v.closed = Directory{}, 0, batch{}, nil, true
}

// A sizedField is a field with its number of values in a block.
type sizedField struct {
	*Field
	perBlock int
}

func (v *Volume) fields() []sizedField {
	fields := []sizedField{{&v.Distance, Samples}, {&v.Weight, Samples}}
	if v.Colored {
		fields = append(fields, sizedField{&v.Color, 3 * Samples})
	}
	return fields
}
