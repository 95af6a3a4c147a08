package op

import (
	"context"
	"fmt"
	"slices"

	"github.com/voxcast/voxcast/fusion"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/input/frames"
)

type fuseOptions struct {
	Poses      poseOptions
	Size       float64              `flag:"size" number:"positive" help:"the voxel size {S}; leave it out when adding frames to a saved volume"`
	Truncation float64              `flag:"truncation" number:"positive" help:"update the voxels within {D} of each measured surface; a larger length closes holes but swells corners (default: 3 voxels)"`
	Camera     Data[intrinsicsFile] `flag:"camera" help:"the depth camera's intrinsics, as Open3D's {FILE}.json (default: PrimeSense's, for 640x480 frames)"`
	Color      Data[colorImages]    `flag:"color" help:"take colours from the PNG or JPEG images in {DIR}, a folder or a glob, paired by time, name or order"`
	DepthScale float64              `flag:"depth-scale" number:"positive" help:"the images store depth times {N} (default 1000; TUM RGB-D has 5000)"`
	DepthMax   beamRange            `flag:"depth-max" help:"ignore depths and LiDAR ranges beyond {D} (default inf)"`
	MinWeight  float64              `flag:"min-weight" number:"length" help:"mesh only the surface that has a weight of at least {W}, which is about the number of frames that saw it (default 1)"`

	// start is the volume to go on from, or nil.
	start   *geom.Volume
	frames  []frames.Frame
	leftOut int
	// fresh are the options of a new volume that the frames decide.
	fresh fusion.Options
	// images is nil for scans.
	images *frames.Images
}

type fuseResult struct {
	Computed
	Frames     int     `json:"frames"`
	LeftOut    int     `json:"left_out_frames"`
	Blocks     int     `json:"blocks"`
	Size       float64 `json:"voxel_size"`
	Truncation float64 `json:"truncation"`
	Color      bool    `json:"color"`
	*fusedReturns
	Vertices  *int     `json:"vertices,omitempty"`
	Triangles *int     `json:"triangles,omitempty"`
	Lost      []string `json:"lost"`
}

const fusingStage = "Fusing frames"

func init() {
	register(Operation{
		Name: "fuse", Usage: "[VOLUME.npz] FRAME... --poses FILE --size S [--camera FILE.json] [--color DIR] [-o OUT]",
		Summary: "Fuse posed depth images or scans into a surface",
		Example: "  voxcast fuse depth/ --poses trajectory.log --camera camera.json --color color/ --size 0.01 --depth-max 3 -o room.ply\n" +
			"  voxcast fuse depth/ --poses groundtruth.txt --color rgb/ --depth-scale 5000 --size 0.01 -o desk.npz\n" +
			"  voxcast fuse desk.npz more/ --poses more.txt --color more-rgb/ --depth-scale 5000 -o desk.glb",
		Takes: Cloud | Volume, Inputs: Separate, AddsArguments: true, InputWords: "the frames: 16-bit depth images, or scans",
		Extensions: []string{".png"}, OrClouds: true,
		Output:   "write the surface to a mesh {FILE}, or the volume to a .npz",
		Defaults: &fuseOptions{MinWeight: 1},
	})
}

func (*fuseOptions) Gives(Kind) Kind { return Mesh | Volume }
func (*fuseOptions) Margin() Margin  { return Margin{Whole: "takes each frame as its sensor saw it"} }

func (o *fuseOptions) Check(job *Job) error {
	if o.Size == 0 && !job.IsFed && !job.mayBeVolume(job.Entries[0]) {
		return errFuseNeedsSize
	}
	return o.Poses.check()
}

// Columns returns nil, since the frames' own do not reach the surface.
func (*fuseOptions) Columns(*Job, *geom.Cloud) (*geom.Cloud, error) { return nil, nil }

// Effort takes the frames for images until they are read. Those are less work for their size, so Read comes before the choice of cpu.
func (o *fuseOptions) Effort(bytes float64) Effort {
	const cellsPerPixel, cellsPerImageByte, cellsPerScanByte = 0.4, 0.5, 2
	switch {
	case o.images != nil:
		return Effort{Cells: cellsPerPixel * float64(len(o.frames)*o.images.Shared.Camera.Width*o.images.Shared.Camera.Height)}
	case o.frames != nil:
		return Effort{Cells: cellsPerScanByte * bytes}
	}
	return Effort{Cells: cellsPerImageByte * bytes}
}

func (o *fuseOptions) Read(ctx context.Context, job *Job) error {
	entries, err := o.readStart(ctx, job)
	if err != nil {
		return err
	}
	if err := o.checkLengths(); err != nil {
		return err
	}
	if odd := slices.IndexFunc(entries, func(e input.Entry) bool { return job.isImage(e) != job.isImage(entries[0]) }); odd >= 0 {
		return Usagef("of %s and %s, only one is a depth image; give frames of one kind, after any volume to go on from", entries[0].Name, entries[odd].Name)
	}
	if job.isImage(entries[0]) {
		return o.readImages(ctx, job, entries)
	}
	return o.readScans(ctx, job, entries)
}

func (o *fuseOptions) Run(ctx context.Context, job *Job) (Result, error) {
	volume, err := o.startVolume(ctx, job)
	if err != nil {
		return Result{}, err
	}
	defer func() { _ = volume.Close() }() // It cannot fail, and later steps get the room.
	var returns *fusedReturns
	if o.images != nil {
		err = o.fuseImages(ctx, job, volume)
	} else {
		returns, err = o.fuseScans(ctx, job, volume)
	}
	if err != nil {
		return Result{}, err
	}
	options := volume.Options()
	result := fuseResult{Frames: len(o.frames), LeftOut: o.leftOut, Blocks: volume.Blocks(), Size: options.Size, Truncation: options.Truncation, Color: options.Color}
	result.fusedReturns = returns
	words := fmt.Sprintf("%s with voxels of size %s from %s", Counted(result.Blocks, "block"), job.Unit.Amount(result.Size), Counted(result.Frames, "frame"))
	value, err := o.give(ctx, job, volume)
	if err != nil {
		return Result{}, err
	}
	if mesh, ok := value.(*geom.Mesh); ok {
		result.Vertices, result.Triangles = new(mesh.Vertices.Len()), new(mesh.Len())
		words = Counted(mesh.Len(), "triangle") + " in " + words
	}
	return Result{value, func(context.Context) (Report, error) {
		result.Computed, result.Lost = job.Computed(), job.Lost
		return report(result, words), nil
	}}, nil
}

// give returns the volume for a .npz and for a step that takes one, and otherwise its surface.
func (o *fuseOptions) give(ctx context.Context, job *Job, volume *fusion.Volume) (any, error) {
	switch {
	case volume.Blocks() == 0:
		return nil, o.noSurface()
	case job.Next == job.Operation || job.givesArchive():
		if _, isGiven := job.last("min-weight"); isGiven {
			job.Warnf("a volume keeps all of its weights, so --min-weight has no effect on it")
		}
		return volume.Read(ctx)
	case job.Next != nil && job.Next.Takes&Volume != 0:
		host, err := volume.Read(ctx)
		if err != nil {
			return nil, err
		}
		if forgetBelow(host.Weights, float32(o.MinWeight)); slices.Max(host.Weights) == 0 {
			return nil, o.noSurfaceOfWeight()
		}
		return host, nil
	}
	mesh, err := volume.Mesh(ctx, fusion.MeshOptions{MinWeight: o.MinWeight})
	switch {
	case err != nil:
		return nil, err
	case mesh.Len() == 0:
		return nil, o.noSurfaceOfWeight()
	}
	job.roundForSTL(mesh)
	return mesh, nil
}

func (o *fuseOptions) noSurfaceOfWeight() error {
	if o.MinWeight <= 1 {
		return o.noSurface()
	}
	return fmt.Errorf("no part of the surface has a weight of %g after %s; lower --min-weight", o.MinWeight, Counted(len(o.frames), "frame"))
}

func (o *fuseOptions) noSurface() error {
	remedy := "check --size against the unit of the poses and depths"
	if o.images == nil {
		remedy = "give a --size that is near the gaps between a scan's rings"
	}
	return fmt.Errorf("the frames from %s on give no surface in voxels of %g; %s", o.frames[0].Name, o.Size, remedy)
}

func forgetBelow(weights []float32, least float32) {
	for i, weight := range weights {
		if weight < least {
			weights[i] = 0
		}
	}
}
