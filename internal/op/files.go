package op

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/input"
)

// ReadFiles and WriteFile are in no table: between two files, convert does their work.
var (
	ReadFiles = &Operation{Name: "read", Takes: anyInput, Inputs: Separate, OnHost: true, Defaults: &readOptions{}}
	WriteFile = &Operation{
		Name: "write", Takes: anyInput, Inputs: Separate, OnHost: true, InputWords: "something to write",
		Output: "write {FILE}", NeedsOutput: true, Defaults: &writeOptions{},
	}
)

const anyInput = Cloud | Mesh | Grid | Volume

// mostColumns are those of an array that is a cloud.
const mostColumns = 8

type filesResult struct {
	Lost []string `json:"lost"`
}

func resultOfFiles(job *Job, value any) Result {
	return Result{value, reportOf(func() any { return filesResult{job.Lost} })}
}

func hasAnyExtension(path string, extensions ...string) bool {
	return slices.ContainsFunc(extensions, func(extension string) bool { return input.HasExtension(path, extension) })
}

// valueOf returns what an item is kept as.
func valueOf(item *input.Item) any {
	switch item.Kind() {
	case Mesh:
		return item.Mesh
	case Grid:
		return item.Voxels
	case Volume:
		return item.Volume
	}
	return item.Points
}

type readOptions struct{ unlisted }

// Run gives a lone .npz as it is stored, whatever it holds, and so a .npy that is no cloud.
func (*readOptions) Run(ctx context.Context, job *Job) (Result, error) {
	switch name := job.Entries[0].Name; {
	case len(job.Entries) > 1:
	case input.HasExtension(name, ".npz") && job.Reader.CRS == "":
		if arrays, err := format.ReadArrays(ctx, name); err == nil { // Else it may be a cloud beside arrays of text.
			return resultOfFiles(job, arrays), nil
		}
	case input.HasExtension(name, ".npy"):
		if array, err := format.ReadArray(ctx, name); err == nil && (len(array.Shape) != 2 || array.Shape[1] > mostColumns) {
			return resultOfFiles(job, []geom.NamedArray{{Name: "array", Array: array}}), nil
		}
	case hasAnyExtension(name, ".png", ".jpg", ".jpeg"):
		read := format.ReadColorImage
		if header, err := format.ReadImageHeader(name); err == nil && header.IsGray && input.HasExtension(name, ".png") {
			read = format.ReadImage
		}
		pixels, err := read(ctx, name)
		return resultOfFiles(job, []geom.NamedArray{{Name: "image", Array: pixels}}), err
	}
	item, err := job.Reader.Join(ctx, job.Entries, input.Want{Kinds: anyInput, AnyDims: true})
	if err != nil {
		return Result{}, err
	}
	return resultOfFiles(job, valueOf(item)), nil
}

type writeOptions struct {
	unlisted
	value any
}

// Read makes of the input what the output's format takes.
func (o *writeOptions) Read(ctx context.Context, job *Job) (err error) {
	lent, name := job.Reader.Given, job.Entries[0].Name
	if len(job.Entries) == 1 && lent.HasArrays(name) {
		if o.value, err = otherThanPoints(ctx, job, name); o.value != nil || err != nil {
			return err
		}
	}
	want := input.Want{Kinds: Cloud | Mesh, AnyDims: hasAnyExtension(job.Output, ".npy", ".npz")}
	if job.givesArchive() {
		want.Kinds |= Volume
	}
	if hasAnyExtension(job.Output, ".npz", ".ply", ".binvox") {
		want.Kinds |= Grid
	}
	item, err := job.Reader.Join(ctx, job.Entries, want)
	if err == nil {
		o.value = valueOf(item)
	}
	return err
}

// otherThanPoints returns nil unless arrays are to be written as they are, or are a raster or a picture.
func otherThanPoints(ctx context.Context, job *Job, name string) (any, error) {
	lent := job.Reader.Given
	array, isBare := lent.Bare(name)
	switch {
	case isBare && input.HasExtension(job.Output, ".npy"):
		return array, nil
	case !isBare && job.givesArchive() && job.Reader.CRS == "":
		return lent.InMemory[name], nil
	}
	raster, err := lent.ReadRaster(ctx, name)
	switch {
	case err == nil:
		return raster, nil
	case !errors.Is(err, format.ErrUnknownFormat) || hasAnyExtension(job.Output, ".tif", ".tiff"):
		return nil, err
	case input.HasExtension(job.Output, ".png"):
		return pictureOf(ctx, lent, name)
	}
	return nil, nil
}

func pictureOf(ctx context.Context, lent input.Given, name string) (image.Image, error) {
	header, err := lent.ReadImageHeader(name)
	if err != nil {
		return nil, err
	}
	pixels, err := lent.ReadImage(ctx, name)
	bounds := image.Rect(0, 0, header.Width, header.Height)
	switch values := pixels.Data.(type) {
	case []uint16:
		stored, err := binary.Append(nil, binary.BigEndian, values)
		return &image.Gray16{Pix: stored, Stride: 2 * header.Width, Rect: bounds}, err
	case []uint8:
		if header.IsGray {
			return &image.Gray{Pix: values, Stride: header.Width, Rect: bounds}, err
		}
		picture := image.NewRGBA(bounds)
		for i := range len(values) / 3 {
			*(*[4]uint8)(picture.Pix[4*i:]) = [4]uint8{values[3*i], values[3*i+1], values[3*i+2], 255}
		}
		return picture, err
	}
	return nil, fmt.Errorf("%s: a PNG cannot hold floats; scale them to uint16, or write a .npy", name)
}

func (o *writeOptions) Run(_ context.Context, job *Job) (Result, error) {
	return resultOfFiles(job, o.value), nil
}
