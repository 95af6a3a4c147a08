package cli

import (
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/spf13/cobra"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/picture"
	"github.com/voxcast/voxcast/raycast"
)

type renderFlags struct {
	size   float64
	camera cameraFlags
	mode   picture.Mode
	output string
}

type renderInput struct {
	sceneFiles
	survey picture.Survey
	camera geom.Camera
}

type renderResult struct {
	computed
	sceneCounts
	Width  int `json:"width"`
	Height int `json:"height"`
}

func (a *app) renderCommand() *cobra.Command {
	f := renderFlags{mode: picture.Shaded}
	command := &cobra.Command{
		Use:   "render SCENE... [CAMERA] -o OUT.png",
		Short: "Make a picture of one or more clouds, without a browser",
		Example: "  voxcast render scan.pcd -o scan.png\n" +
			"  voxcast render scan.pcd --size 0.02 --eye 0,-5,2 --target 0,0,0 --mode depth -o depth.png",
		Args: someFiles,
		RunE: job(func(ctx context.Context, paths []string) error {
			if err := f.camera.check(); err != nil {
				return err
			}
			if err := checkOutput(f.output, &image.RGBA{}, append([]string{f.camera.file}, paths...)...); err != nil {
				return err
			}
			read := func(ctx context.Context) (renderInput, error) { return a.readRender(ctx, paths, f) }
			return withDevice(ctx, a, read, func(dev *engine.Device, input renderInput) error { return a.render(ctx, dev, input, f) })
		}),
	}
	flags := command.Flags()
	flags.Func("size", "the voxel's edge `S` (default: chosen from the points)", into(&f.size, parseSize))
	f.camera.register(flags)
	flags.Func("mode", "the `KIND` of picture: shaded, depth, normal or id (default shaded)", into(&f.mode, picture.ParseMode))
	flags.FuncP("output", "o", "write the picture to `FILE`.png", into(&f.output, parsePath))
	require(command, "output")
	return command
}

func (a *app) readRender(ctx context.Context, paths []string, f renderFlags) (renderInput, error) {
	files, err := a.readScene(ctx, paths, f.size, nil)
	if err != nil {
		return renderInput{}, err
	}
	survey := picture.NewSurvey(files.vertices()...)
	if files.size == 0 && files.hasCloud() {
		files.size = a.defaultSize(survey)
	}
	camera, err := f.camera.camera(survey)
	return renderInput{files, survey, camera}, err
}

func (a *app) render(ctx context.Context, dev *engine.Device, input renderInput, f renderFlags) error {
	return a.withScene(ctx, dev, input.sceneFiles, func(scene *raycast.Scene, counts sceneCounts) error {
		hits, err := picture.Cast(ctx, scene, input.camera, f.mode)
		if err != nil {
			return err
		}
		if counts.Voxels > 0 && !slices.ContainsFunc(hits.T, isHit) {
			a.warnf("the picture is blank, since no pixel's ray hits a voxel; move the camera, or raise --size or --image")
		}
		image, err := picture.Paint(ctx, hits, input.camera, input.survey, f.mode)
		if err != nil {
			return err
		}
		if err := writeOutput(ctx, f.output, image); err != nil {
			return err
		}
		result := renderResult{a.computedOn(dev), counts, input.camera.Width, input.camera.Height}
		words := fmt.Sprintf("A %dx%d picture of %s", result.Width, result.Height, counts.words())
		return a.report(result, result.summary(words, f.output))
	})
}
