package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/device"
	"github.com/voxcast/voxcast/internal/compute/opaque"
	"github.com/voxcast/voxcast/internal/spatial/grid"
	"github.com/voxcast/voxcast/internal/trace"
	"github.com/voxcast/voxcast/voxel"
)

type gridResult struct {
	computed
	sceneCounts
	Origin geom.Vec3 `json:"origin"`
}

type gridFlags struct {
	voxel.GridOptions
	solid  bool
	color  string
	output string
}

// colorModes are the words of --color-mode, in the order of voxel.ColorMode.
var colorModes = []string{"mean", "min", "max", "sum"}

func (a *app) gridCommand() *cobra.Command {
	var f gridFlags
	command := &cobra.Command{
		Use:     "grid IN... --size S [-o OUT]",
		Short:   "Build a voxel grid from a cloud, its tiles or a mesh",
		Example: "  voxcast grid scan.pcd --size 0.02 -o grid.ply\n  voxcast grid tiles/ --size 0.5 -o survey.npz\n  voxcast grid part.stl --size 0.5 --solid -o part.binvox",
		Args:    someFiles,
		RunE: job(func(ctx context.Context, arguments []string) error {
			paths, err := a.findTiles(arguments)
			if err = cmp.Or(checkOutput(f.output, &geom.Voxels{}, paths...), err); err != nil {
				return err
			}
			f.Color = voxel.ColorMode(max(0, slices.Index(colorModes, f.color)))
			points := a.newPointInput(paths, f.Origin != nil)
			read := func(ctx context.Context) (sceneFiles, error) { return a.readGridInput(ctx, points, f) }
			err = withSuitedDevice(ctx, a, paths, f.effort, read, func(dev *engine.Device, input sceneFiles) error {
				var counts sceneCounts
				grid, err := a.buildGrid(ctx, dev, input, points, f, &counts)
				if err != nil {
					return err
				}
				voxels, err := grid.Read(ctx)
				if err = errors.Join(err, grid.Close()); err != nil {
					return err
				}
				if err := writeOutput(ctx, f.output, voxels); err != nil {
					return err
				}
				words := counts.gridCounts.words()
				if counts.Triangles > 0 {
					words += " from " + counted(counts.Triangles, "triangle")
				}
				result := gridResult{a.computedOn(dev), counts, voxels.Origin}
				return a.report(result, result.summary(words, f.output))
			})
			return errors.Join(err, points.close())
		}),
	}
	flags := command.Flags()
	flags.Func("size", "the voxel's edge `S`", into(&f.Size, parseSize))
	flags.Func("origin", "the lower corner `X,Y,Z` of voxel (0,0,0) (default: the points' minimum less half a voxel)",
		into(&f.Origin, optional(parseVec3)))
	flags.BoolVar(&f.solid, "solid", false, "set the voxels whose centre is inside the mesh, instead of those that its surface touches")
	flags.Func("color-mode", "the `MODE` by which a voxel's points give its colour: mean (the default), min, max or sum", into(&f.color, oneOf(colorModes...)))
	flags.FuncP("output", "o", "write the grid to `FILE`.ply, .npz or .binvox", into(&f.output, parsePath))
	require(command, "size")
	return command
}

// readGridInput returns a mesh, or else gives points their source. That of a saved grid is its voxels' centres.
func (a *app) readGridInput(ctx context.Context, points *pointInput, f gridFlags) (sceneFiles, error) {
	paths, options := points.paths, format.Options{SkipAttributes: true}
	if len(paths) > 1 && f.solid {
		return sceneFiles{}, usagef("--solid takes one mesh, but got %d files", len(paths))
	} else if len(paths) > 1 {
		return sceneFiles{}, a.openTiles(ctx, points, options)
	}
	refuseSolid := func() error {
		if f.solid {
			return usagef("%s has no faces, and so no inside; give a mesh, or leave out --solid", paths[0])
		}
		return nil
	}
	errLarge := errors.New("the cloud is read in pieces")
	input, err := a.readScene(ctx, paths, f.Size, func(string) error {
		if err := refuseSolid(); err != nil || points.isOneSmallFile() {
			return err
		}
		return errLarge
	})
	switch {
	case errors.Is(err, errLarge):
		return sceneFiles{}, a.openTiles(ctx, points, options)
	case err != nil:
	case input.saved[0] != nil:
		if points.source, err = &input.meshes[0].Vertices, refuseSolid(); err == nil && f.Size < input.saved[0].Size {
			a.warnf("%s is a grid of size %g, and only its voxels' centres are used, so a smaller --size leaves gaps; use the cloud or mesh that it came from",
				paths[0], input.saved[0].Size)
		}
	case input.isCloud[0]:
		points.source = &input.meshes[0].Vertices
	case f.color != "":
		err = usagef("%s is a mesh, whose grid has no colours; leave out --color-mode", paths[0])
	}
	return input, err
}

// buildGrid has dev do the work, but keeps the grid on the host, so that it need not fit under --memory.
func (a *app) buildGrid(ctx context.Context, dev *engine.Device, input sceneFiles, points *pointInput, f gridFlags, counts *sceneCounts) (*voxel.Grid, error) {
	worker, host := opaque.Unwrap(dev), new(device.Device)
	var built *grid.Grid
	err := grid.CheckArguments(worker, f.Size, f.Origin)
	switch {
	case err != nil:
	case points.source != nil:
		built, err = grid.Points{Source: points.source, Size: f.Size, Origin: f.Origin, Mode: grid.ColorMode(f.Color)}.Grid(ctx, worker, host)
	case f.solid:
		built, err = a.fillSolid(ctx, dev, host, input, f.GridOptions)
	default:
		built, err = grid.FromSurface(ctx, worker, host, input.meshes[0], f.Size, f.Origin)
	}
	if err != nil {
		return nil, blame(points.name(), err)
	}
	grid := opaque.Fill(&voxel.Grid{}, built)
	if points.source != nil {
		a.countGrid(points.name(), points.source.Len(), grid, f.Size, &counts.gridCounts)
		return grid, nil
	}
	counts.Triangles, counts.Voxels, counts.Size = input.meshes[0].Len(), grid.Len(), f.Size
	return grid, nil
}

// fillSolid builds the solid of the input's mesh on home, and says why it may not be what was meant.
func (a *app) fillSolid(ctx context.Context, dev *engine.Device, home *device.Device, input sceneFiles, options voxel.GridOptions) (*grid.Grid, error) {
	path, mesh := input.paths[0], input.meshes[0]
	grid, isOpen, err := trace.FillSolid(ctx, opaque.Unwrap(dev), home, mesh, options.Size, options.Origin)
	if err != nil {
		return nil, err
	}
	if isOpen {
		a.warnf("%s is an open mesh, so its winding number decides what is inside", path)
	}
	if grid.Counts.Len == 0 && mesh.Len() > 0 {
		a.warnf("no voxel's centre is inside %s; use a smaller --size, or leave out --solid if the mesh is flat or open", path)
	}
	return grid, nil
}
