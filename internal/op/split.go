package op

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/voxcast/voxcast/cloud"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/attribute"
	"github.com/voxcast/voxcast/internal/host/atomicfile"
	"github.com/voxcast/voxcast/internal/host/progress"
	"github.com/voxcast/voxcast/internal/input"
)

type splitResult struct {
	Computed
	Points  int         `json:"points"`
	Dropped int         `json:"dropped_points"`
	Length  float64     `json:"length"`
	Tiles   []splitTile `json:"tiles"`
	Lost    []string    `json:"lost"`
}

type splitTile struct {
	File   string     `json:"file"`
	Corner [2]float64 `json:"corner"`
	Points int        `json:"points"`
}

func init() {
	register(Operation{
		Name: "split", Usage: "IN... --length L --out DIR [--ext EXT]",
		Summary: "Cut a cloud into square tiles, named after their corner",
		Example: "  voxcast split survey.las --length 500 --out tiles\n" +
			"  voxcast split strips/ --length 100 --out tiles --ext ply",
		Takes:    Cloud,
		Defaults: &splitOptions{},
	})
}

type splitOptions struct {
	Length    float64 `flag:"length" number:"positive" required:"true" help:"the length {L} of a tile's side; the edges lie at its multiples"`
	Folder    Path    `flag:"out" required:"true" help:"write the tiles into {DIR}, which must be new or empty"`
	Extension string  `flag:"ext" help:"the tiles' format {EXT} (default: the input's if clouds can be written in it, else las or ply)"`
}

func (*splitOptions) Gives(Kind) Kind { return 0 }
func (*splitOptions) Margin() Margin {
	return Margin{Whole: "gathers each of its tiles from all inputs"}
}
func (*splitOptions) Effort(bytes float64) Effort { return Effort{Scanned: 2 * bytes} }

func (o *splitOptions) Check(*Job) error {
	if o.Extension = strings.TrimPrefix(o.Extension, "."); o.Extension != "" {
		if err := o.checkExtension(o.Extension); err != nil {
			return Usagef("--ext %s: %w", o.Extension, err)
		}
	}
	if err := atomicfile.CheckFolder(string(o.Folder)); err != nil {
		return fmt.Errorf("--out %s: %w", o.Folder, err)
	}
	return nil
}

// checkExtension leaves the folder's faults for later, since it need not exist yet.
func (o *splitOptions) checkExtension(extension string) error {
	if strings.ContainsAny(extension, `/\`) || strings.EqualFold(extension, "stl") {
		return errors.New("give a format for clouds, such as las or ply")
	}
	if err := format.CanWrite(filepath.Join(string(o.Folder), "tile."+extension), &geom.Cloud{}); errors.Is(err, format.ErrUnknownFormat) {
		return errors.Unwrap(err)
	}
	return nil
}

// extension is the one that was given, or else the one that all the chain's inputs have.
func (o *splitOptions) extension(job *Job) string {
	var extensions []string
	areCOPC := true
	for _, path := range job.Protected {
		if format.HasKnownExtension(path) {
			extensions = append(extensions, strings.TrimPrefix(strings.ToLower(filepath.Ext(path)), "."))
			areCOPC = areCOPC && strings.EqualFold(input.Extension(path), input.COPCExtension)
		}
	}
	extensions = slices.Compact(extensions)
	switch {
	case o.Extension != "":
		return o.Extension
	case len(extensions) == 1 && areCOPC:
		return input.COPCExtension[1:]
	case slices.Equal(extensions, []string{"laz"}) && attribute.Find(job.Input.Schema.Attributes, "wavepacket_index") >= 0:
		return "las" // LAZ is not written with waveforms.
	case len(extensions) == 1 && o.checkExtension(extensions[0]) == nil:
		return extensions[0]
	case job.Input.Schema.Georeference != nil:
		return "las"
	}
	return "ply"
}

func (o *splitOptions) Run(ctx context.Context, job *Job) (Result, error) {
	points, err := job.inputCloud(ctx)
	if err != nil {
		return Result{}, err
	}
	result := splitResult{Length: o.Length, Tiles: []splitTile{}, Lost: []string{}}
	var splitting error
	if err := atomicfile.WriteFolder(string(o.Folder), func(draft string) error {
		splitting = o.writeTiles(ctx, job, points, draft, &result)
		return splitting
	}); splitting != nil {
		return Result{}, splitting
	} else if err != nil {
		return Result{}, fmt.Errorf("--out %s: %w", o.Folder, err)
	}
	for _, tile := range result.Tiles {
		job.Files = append(job.Files, tile.File)
	}
	job.warnOfDropped(job.Input.Name(), result.Dropped)
	if len(job.Input.Schema.RowSplits) > 2 {
		result.Lost = append(result.Lost, "the row splits")
	}
	if len(result.Lost) > 0 {
		job.Warnf("the tiles cannot hold %s", strings.Join(result.Lost, ", nor "))
	}
	return Result{nil, func(context.Context) (Report, error) {
		result.Computed = job.Computed()
		words := fmt.Sprintf("%s in %s of length %s", Counted(result.Points-result.Dropped, "point"), Counted(len(result.Tiles), "tile"), job.Unit.Amount(o.Length))
		return report(result, words), nil
	}}, nil
}

func (o *splitOptions) writeTiles(ctx context.Context, job *Job, points *cloud.Cloud, draft string, result *splitResult) error {
	const stage = "Writing tiles"
	var writing error
	extension, quiet := o.extension(job), progress.With(ctx, nil)
	summary, err := cloud.Split(quiet, points, cloud.SplitOptions{Length: o.Length}, func(corner [2]float64, tile *cloud.Cloud) error {
		name := fmt.Sprintf("tile_%s_%s.%s", strconv.FormatFloat(corner[0], 'f', -1, 64), strconv.FormatFloat(corner[1], 'f', -1, 64), extension)
		written, err := format.WriteCloud(quiet, filepath.Join(draft, name), tile)
		if err != nil {
			writing = fmt.Errorf("%s: %w", filepath.Join(string(o.Folder), name), cmp.Or(errors.Unwrap(err), err)) // The draft's name means nothing to the user.
			return writing
		}
		result.Tiles = append(result.Tiles, splitTile{filepath.Join(string(o.Folder), name), corner, written.Points})
		result.Points += tile.Len()
		progress.Report(ctx, stage, int64(result.Points), int64(points.Len()))
		for _, lost := range written.Lost {
			if !slices.Contains(result.Lost, lost) {
				result.Lost = append(result.Lost, lost)
			}
		}
		return nil
	})
	result.Dropped = summary.NotFinite
	if result.Points += result.Dropped; result.Dropped > 0 {
		progress.Report(ctx, stage, int64(result.Points), int64(result.Points))
	}
	return cmp.Or(writing, job.Input.Blame(err))
}
