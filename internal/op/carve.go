package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/voxel"
)

const carveByDepth = "depth"

type carveOptions struct {
	By          string     `flag:"by" oneof:"silhouette depth" required:"true" help:"the {KIND} of images: silhouette or depth"`
	Grid        Path       `flag:"grid" help:"start from the grid saved in {FILE}"`
	Min         *geom.Vec3 `flag:"min" help:"start from a box full of voxels, whose lower corner is {X,Y,Z}"`
	Max         *geom.Vec3 `flag:"max" help:"the upper corner {X,Y,Z} of the box that starts at --min"`
	Size        float64    `flag:"size" number:"positive" help:"the size {S} of the voxels in the box that starts at --min"`
	DepthScale  float64    `flag:"depth-scale" number:"positive" help:"the images store depth times {N} (default 1000 for whole numbers, 1 for floats)"`
	CarveHoles  bool       `flag:"carve-holes" help:"treat a pixel that has no depth as empty space, which suits rendered depth maps whose background is 0"`
	KeepOutside bool       `flag:"keep-outside" help:"keep the voxels that reach outside an image or behind its camera, for views that show only part of the object"`

	views int
	// saved is nil for a box.
	saved *geom.Voxels
}

type carveResult struct {
	Computed
	Views   int       `json:"views"`
	Voxels  int       `json:"voxels"`
	Removed int       `json:"removed_voxels"`
	Size    float64   `json:"voxel_size"`
	Origin  geom.Vec3 `json:"origin"`
	Lost    []string  `json:"lost"`
}

func init() {
	register(Operation{
		Name: "carve", Usage: "CAMERA IMAGE [CAMERA IMAGE...] --by silhouette|depth (--grid FILE | --min V --max V --size S) [-o OUT]",
		Summary: "Carve a voxel grid with silhouettes or depth maps",
		Example: "  voxcast carve front.json front.png side.json side.png --by silhouette --min=-1,-1,0 --max 1,1,2 --size 0.01 -o hull.ply\n" +
			"  voxcast carve camera.json depth.png --by depth --grid room.npz --keep-outside -o carved.npz",
		Takes: Grid, Inputs: Separate, InputOption: "grid", Extensions: []string{".json", ".png", ".npy"},
		Output:   "write the grid to {FILE}.ply, .npz or .binvox",
		Defaults: &carveOptions{},
		Fixes:    []Fix{{Words: "a pixel without a depth carves nothing", With: "by=depth"}},
	})
}

func (*carveOptions) Gives(Kind) Kind { return Grid }
func (*carveOptions) Margin() Margin  { return Margin{Whole: "takes a whole grid"} }

func (o *carveOptions) Effort(bytes float64) Effort {
	cells := 0.0
	if o.saved != nil {
		cells = float64(o.saved.Len())
	} else if o.Min != nil {
		cells = cellsIn(geom.Box{Min: *o.Min, Max: *o.Max}, o.Size)
	}
	return Effort{Grouped: bytes, Cells: float64(o.views) * cells}
}

func checkPairs(paths []string) error {
	if len(paths) == 0 || len(paths)%2 != 0 {
		return Usagef("carve takes pairs of a camera file and an image, but got %s; a saved grid goes after --grid", Counted(len(paths), "file"))
	}
	for pair := range slices.Chunk(paths, 2) {
		if input.HasExtension(pair[1], ".json") || input.HasExtension(pair[0], ".png") || input.HasExtension(pair[0], ".npy") {
			return Usagef("%s and %s are not a camera and an image; give each camera file before its image", pair[0], pair[1])
		}
	}
	return nil
}

func (o *carveOptions) Check(job *Job) error {
	o.views = len(job.Arguments) / 2
	hasGrid := len(job.Entries) > 0
	switch err := checkPairs(job.Arguments); {
	case err != nil:
		return err
	case o.DepthScale != 0 && o.By != carveByDepth:
		return Usagef("--depth-scale needs --by depth")
	case o.CarveHoles && o.By != carveByDepth:
		return Usagef("--carve-holes needs --by depth")
	case hasGrid && (o.Min != nil || o.Max != nil || o.Size != 0):
		return Usagef("--grid brings its own voxels; leave out --min, --max and --size")
	case hasGrid:
		return nil
	case o.Min == nil || o.Max == nil || o.Size == 0:
		return Usagef("carve needs voxels to start from; give --grid, or all of --min, --max and --size")
	}
	if lengths := o.Max.Sub(*o.Min); slices.Min(lengths[:]) < o.Size/2 {
		return Usagef("no voxel of --size %g fits from --min %s to --max %s; put --max above --min on every axis, or lower --size",
			o.Size, vecWords(*o.Min), vecWords(*o.Max))
	}
	return nil
}

// Columns allows for colours, which depend on the grid.
func (*carveOptions) Columns(*Job, *geom.Cloud) (*geom.Cloud, error) {
	return input.Centers(&geom.Voxels{Colors: []float32{}}), nil
}

func (o *carveOptions) Read(ctx context.Context, job *Job) (err error) {
	if len(job.Entries) > 0 {
		o.saved, err = job.Reader.Grid(ctx, job.Entries[0])
	}
	return err
}

func (o *carveOptions) start(ctx context.Context, job *Job) (grid *voxel.Grid, err error) {
	cause := "--size"
	if o.saved != nil {
		cause = job.Entries[0].Name
		grid, err = voxel.GridFromVoxels(ctx, job.Device, o.saved)
	} else {
		grid, err = voxel.DenseGrid(ctx, job.Device, geom.Box{Min: *o.Min, Max: *o.Max}, o.Size)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cause, err)
	}
	return grid, nil
}

func (o *carveOptions) Run(ctx context.Context, job *Job) (Result, error) {
	grid, err := o.start(ctx, job)
	if err != nil {
		return Result{}, err
	}
	before := grid.Len()
	for pair := range slices.Chunk(job.Arguments, 2) {
		carved, err := o.carveView(ctx, job.Reader.Given, grid, pair[0], pair[1])
		if err = errors.Join(job.blameLent(err), grid.Close()); err != nil {
			return Result{}, err
		}
		if carved.Len() == 0 && grid.Len() > 0 {
			job.Warnf("%s removed every voxel that was left; check that %s faces the grid, and that the object's pixels are above 0", pair[1], pair[0])
		}
		grid = carved
	}
	voxels, err := grid.Read(ctx)
	return Result{voxels, func(context.Context) (Report, error) {
		result := carveResult{job.Computed(), o.views, voxels.Len(), before - voxels.Len(), voxels.Size, voxels.Origin, job.Lost}
		return report(result, fmt.Sprintf("%s of size %s left and %s removed by %s",
			Counted(result.Voxels, "voxel"), job.Unit.Amount(result.Size), Counted(result.Removed, "voxel"), Counted(result.Views, "view"))), nil
	}}, errors.Join(err, grid.Close())
}

func (o *carveOptions) carveView(ctx context.Context, lent input.Given, grid *voxel.Grid, cameraPath, imagePath string) (*voxel.Grid, error) {
	camera, err := lent.ReadCamera(cameraPath)
	if err != nil {
		return nil, err
	}
	image, err := lent.ReadImage(ctx, imagePath)
	if err != nil {
		return nil, err
	}
	carve, options := grid.CarveSilhouette, voxel.CarveOptions{DepthScale: o.DepthScale, KeepOutside: o.KeepOutside, CarveHoles: o.CarveHoles}
	if o.By == carveByDepth {
		carve = grid.CarveDepth
		switch image.Data.(type) {
		case []bool, []int8, []uint8:
			return nil, fmt.Errorf("%s: this is a mask or a picture, not a depth map; give a 16-bit grey PNG or a .npy of depths, or use --by silhouette", imagePath)
		case []float32, []float64:
		default:
			options.DepthScale = cmp.Or(options.DepthScale, defaultDepthScale)
		}
	}
	carved, err := carve(ctx, camera, image, options)
	if err != nil {
		return nil, fmt.Errorf("%s with %s: %w", imagePath, cameraPath, err)
	}
	return carved, nil
}
