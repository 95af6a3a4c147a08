package op

import (
	"context"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"

	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/shader"
	"github.com/voxcast/voxcast/internal/input"
	"github.com/voxcast/voxcast/internal/spatial/custom"
	"github.com/voxcast/voxcast/kernel"
)

type computeResult struct {
	Computed
	Points    int      `json:"points"`
	Attribute string   `json:"attribute"`
	Lost      []string `json:"lost"`
}

func init() {
	register(Operation{
		Name: "compute", Usage: "IN... --shader FILE.wgsl [--name NAME] [-o OUT]",
		Summary: "Compute a new attribute for each point with your own WGSL function",
		Example: "  echo 'fn compute(i: u32) -> f32 { return position(i).z - 0.01 * get_intensity(i); }' > score.wgsl\n" +
			"  voxcast compute scan.laz --shader score.wgsl --name score -o scored.laz\n" +
			"  voxcast compute tiles/ --shader score.wgsl then filter --where 'value > 0' -o kept.laz",
		Takes:    Cloud,
		NeedsGPU: true,
		Output:   "write the cloud, with the new attribute, to {FILE}",
		Defaults: &computeOptions{Name: "value"},
	})
}

// Shader is the value of a Data option that is a user's WGSL. File is what errors call it.
type Shader struct{ File, Source string }

var looksLikeWGSL = regexp.MustCompile(`\n|\bfn\s`)

// IsSource reports whether the option takes WGSL, and a text is that and no path. A step is lent it as a string.
func (o Option) IsSource(text string) bool {
	return o.field.Type() == reflect.TypeFor[Data[Shader]]() && looksLikeWGSL.MatchString(text) && !exists(text)
}

// Load reads no more of a file than it takes to refuse one that is too long.
func (s *Shader) Load(_ context.Context, reader *input.Reader, path string) error {
	if source, isLent := reader.Given.Values[path].(string); isLent {
		s.File, s.Source = path, source
		return nil
	}
	if reader.Given.Has(path) {
		return Usagef("--shader takes a path or WGSL source, not arrays")
	}
	file, err := os.Open(path)
	if err != nil {
		return input.InFile(path, err)
	}
	defer file.Close() //nolint:errcheck // it was only read
	text, err := io.ReadAll(io.LimitReader(file, shader.MaxProgramBytes+1))
	if err != nil {
		return input.InFile(path, err)
	}
	s.File, s.Source = path, string(text)
	return nil
}

type computeOptions struct {
	Shader Data[Shader] `flag:"shader" required:"true" help:"the WGSL {FILE} that defines fn compute(i: u32) -> f32, which may call position(i), local(i) and get_NAME(i)"`
	Name   string       `flag:"name" help:"the {NAME} of the new attribute (default \"value\")"`

	program *shader.Program
}

func (*computeOptions) Gives(Kind) Kind             { return Cloud }
func (*computeOptions) Effort(bytes float64) Effort { return Effort{Scanned: bytes} }

// Margin is known only after Prepare.
func (o *computeOptions) Margin() Margin {
	if o.program != nil && (custom.UsesCorner(o.program) || custom.NeedsAll(o.program, nil)) {
		return Margin{Whole: "uses local(i) or other points than point i; use position(i), or run it on all tiles at once"}
	}
	return Margin{}
}

func (o *computeOptions) Check(*Job) error {
	if err := custom.CheckName(o.Name); err != nil {
		return Usagef("--name: %w", err)
	}
	return nil
}

func (o *computeOptions) Prepare(*Job) (err error) {
	if o.program, err = shader.NewProgram(o.Shader.Value.File, o.Shader.Value.Source); err != nil {
		return err
	}
	return custom.CheckFunction(o.program)
}

func (o *computeOptions) Columns(_ *Job, in *geom.Cloud) (*geom.Cloud, error) {
	return custom.Schema(o.program, in, o.Name)
}

func (o *computeOptions) Run(ctx context.Context, job *Job) (Result, error) {
	compiled, err := kernel.Compile(ctx, job.Device, o.Shader.Value.File, o.Shader.Value.Source)
	if err != nil {
		return Result{}, err
	}
	points, err := compiled.AddColumn(ctx, job.Input.Points, o.Name, nil)
	if err != nil {
		return Result{}, job.Input.Blame(err)
	}
	job.Own(points)
	return Result{points, func(ctx context.Context) (Report, error) {
		count, err := points.Count(ctx)
		return report(computeResult{job.Computed(), count, o.Name, job.Lost}, fmt.Sprintf("Computed %s for %s", o.Name, Counted(count, "point"))), err
	}}, nil
}
