package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/internal/diagnose/workload"
	"github.com/voxcast/voxcast/internal/host/memory"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/input/frames"
)

// readRoom decodes as many of a folder's frames as the workload takes.
func (a *app) readRoom(ctx context.Context, folder string) (decoded []fusion.Frame, err error) {
	images, err := findRoom(folder)
	if err != nil {
		return nil, err
	}
	images.Frames = images.Frames[:min(len(images.Frames), workload.RoomFrames)]
	camera := images.Shared.Camera
	need := memory.Need{Count: len(images.Frames), Each: frames.PixelBytes * camera.Width * camera.Height, What: "frames", Remedy: memory.AtATime}
	if err := cmp.Or(images.CheckHeaders(ctx, "the folder's camera"), need.Check(a.hostMemory)); err != nil {
		return nil, err
	}
	err = images.Decode(ctx, memory.Budget(a.hostMemory), func(batch []fusion.Frame) error {
		decoded = append(decoded, batch...)
		return nil
	})
	return decoded, err
}

func findRoom(folder string) (images frames.Images, err error) {
	find := func(within, extension string) []string {
		paths, _, failure := input.Expand([]string{filepath.Join(folder, within)}, input.Wanted{Extensions: []string{extension}})
		err = cmp.Or(err, failure)
		return paths
	}
	depths, logs, cameras := find("depth", ".png"), find("", ".log"), find("", ".json")
	if err != nil {
		return images, err
	}
	colors, colorsErr := frames.FindColors(filepath.Join(folder, "color"))
	poses, posesErr := format.ReadPoses(logs[0])
	images.Shared.Camera, err = format.ReadIntrinsics(cameras[0])
	if err := cmp.Or(colorsErr, posesErr, err); err != nil {
		return images, err
	}
	if len(colors) != len(depths) || len(poses) != len(depths) {
		return images, fmt.Errorf("%s has %d depth images, %d colour images and %d poses; give as many of each", folder, len(depths), len(colors), len(poses))
	}
	for i, entry := range input.Files(depths...) {
		images.Frames = append(images.Frames, frames.Frame{Entry: entry, Pose: poses[i], Color: colors[i]})
	}
	return images, nil
}
