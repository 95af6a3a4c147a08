package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/voxel"
)

// The values of --by.
const carveBySilhouette, carveByDepth = "silhouette", "depth"

// carveFlags holds zero values for the flags that were not given.
type carveFlags struct {
	by, grid, output string
	min, max         *geom.Vec3
	size             float64
	options          voxel.CarveOptions
}

type carveResult struct {
	computed
	Views   int       `json:"views"`
	Voxels  int       `json:"voxels"`
	Removed int       `json:"removed_voxels"`
	Size    float64   `json:"voxel_size"`
	Origin  geom.Vec3 `json:"origin"`
}

func (a *app) carveCommand() *cobra.Command {
	var f carveFlags
	command := &cobra.Command{
		Use:   "carve CAMERA IMAGE [CAMERA IMAGE...] --by silhouette|depth (--grid FILE | --min V --max V --size S) [-o OUT]",
		Short: "Carve a voxel grid with silhouettes or depth maps",
		Example: "  voxcast carve front.json front.png side.json side.png --by silhouette --min=-1,-1,0 --max 1,1,2 --size 0.01 -o hull.ply\n" +
			"  voxcast carve camera.json depth.png --by depth --grid room.npz --keep-outside -o carved.npz",
		Args: cameraImagePairs,
		RunE: job(func(ctx context.Context, paths []string) error {
			if err := cmp.Or(f.check(), checkOutput(f.output, &geom.Voxels{}, slices.Concat(paths, []string{f.grid})...)); err != nil {
				return err
			}
			read := func(ctx context.Context) (*geom.Voxels, error) { return a.gridToCarve(ctx, f.grid) }
			return withSuitedDevice(ctx, a, []string{f.grid}, f.effort(len(paths)/2), read, func(dev *engine.Device, saved *geom.Voxels) error { return a.carve(ctx, dev, f, saved, paths) })
		}),
	}
	flags := command.Flags()
	flags.Func("by", "the `KIND` of images: silhouette or depth", into(&f.by, oneOf(carveBySilhouette, carveByDepth)))
	flags.Func("grid", "start from the grid saved in `FILE`", into(&f.grid, parsePath))
	flags.Func("min", "start from a full box, with the lower corner `X,Y,Z`", into(&f.min, optional(parseVec3)))
	flags.Func("max", "the box's upper corner `X,Y,Z`", into(&f.max, optional(parseVec3)))
	flags.Func("size", "the edge `S` of the box's voxels", into(&f.size, parseSize))
	flags.Func("depth-scale", fmt.Sprintf("the images store depth times `N` (default %d for whole numbers, 1 for floats)", defaultDepthScale),
		into(&f.options.DepthScale, parseSize))
	flags.BoolVar(&f.options.KeepOutside, "keep-outside", false, "keep the voxels that reach outside an image or behind its camera")
	flags.FuncP("output", "o", "write the grid to `FILE`.ply, .npz or .binvox", into(&f.output, parsePath))
	require(command, "by")
	return command
}

func cameraImagePairs(_ *cobra.Command, paths []string) error {
	if len(paths) == 0 || len(paths)%2 != 0 {
		return fmt.Errorf("carve takes pairs of a camera file and an image, but got %s; a saved grid goes after --grid", counted(len(paths), "file"))
	}
	for pair := range slices.Chunk(paths, 2) {
		if hasExtension(pair[1], ".json") || hasExtension(pair[0], ".png") || hasExtension(pair[0], ".npy") {
			return fmt.Errorf("%s and %s are not a camera and an image; give each camera file before its image", pair[0], pair[1])
		}
	}
	return nil
}

func (f carveFlags) check() error {
	switch {
	case f.options.DepthScale != 0 && f.by != carveByDepth:
		return usagef("--depth-scale needs --by depth")
	case f.grid != "" && (f.min != nil || f.max != nil || f.size != 0):
		return usagef("--grid brings its own voxels; leave out --min, --max and --size")
	case f.grid != "":
		return nil
	case f.min == nil || f.max == nil || f.size == 0:
		return usagef("carve needs voxels to start from; give --grid, or all of --min, --max and --size")
	}
	if lengths := f.max.Sub(*f.min); slices.Min(lengths[:]) < f.size/2 {
		return usagef("no voxel of --size %g fits from --min %s to --max %s; put --max above --min on every axis, or lower --size",
			f.size, vecWords(*f.min), vecWords(*f.max))
	}
	return nil
}

// gridToCarve returns nil for no path.
func (a *app) gridToCarve(ctx context.Context, path string) (voxels *geom.Voxels, err error) {
	if path == "" {
		return nil, nil
	}
	err = a.withInput(ctx, path, format.Options{}, func(file *format.File) (err error) {
		voxels, err = file.Voxels(ctx)
		return err
	})
	return voxels, err
}

func (a *app) carve(ctx context.Context, dev *engine.Device, f carveFlags, saved *geom.Voxels, paths []string) (err error) {
	var grid *voxel.Grid
	if saved != nil {
		grid, err = voxel.GridFromVoxels(ctx, dev, saved)
	} else {
		grid, err = voxel.DenseGrid(ctx, dev, geom.Box{Min: *f.min, Max: *f.max}, f.size)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(f.grid, "--size"), err)
	}
	before := grid.Len()
	for pair := range slices.Chunk(paths, 2) {
		carved, err := f.carveView(ctx, grid, pair[0], pair[1])
		if err = errors.Join(err, grid.Close()); err != nil {
			return err
		}
		if carved.Len() == 0 && grid.Len() > 0 {
			a.warnf("%s removed every voxel that was left; check that %s faces the grid, and that the object's pixels are above 0", pair[1], pair[0])
		}
		grid = carved
	}
	voxels, err := grid.Read(ctx)
	if err = errors.Join(err, grid.Close()); err != nil {
		return err
	}
	if err := writeOutput(ctx, f.output, voxels); err != nil {
		return err
	}
	result := carveResult{a.computedOn(dev), len(paths) / 2, voxels.Len(), before - voxels.Len(), voxels.Size, voxels.Origin}
	words := fmt.Sprintf("%s of size %g left and %s removed by %s",
		counted(result.Voxels, "voxel"), result.Size, counted(result.Removed, "voxel"), counted(result.Views, "view"))
	return a.report(result, result.summary(words, f.output))
}

func (f carveFlags) carveView(ctx context.Context, grid *voxel.Grid, cameraPath, imagePath string) (*voxel.Grid, error) {
	camera, err := format.ReadCamera(cameraPath)
	if err != nil {
		return nil, err
	}
	image, err := format.ReadImage(ctx, imagePath)
	if err != nil {
		return nil, err
	}
	carve, options := grid.CarveSilhouette, f.options
	if f.by == carveByDepth {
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
