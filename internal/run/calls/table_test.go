package calls

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/voxcast/voxcast/engine"
	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/compute/record"
	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/internal/run"
)

// lines give each operation, and each of its options that is data, from arrays.
var lines = []string{
	"align @survey.npz @bare.npy --init=@nudge.txt",
	"align @bare.npy --target=@survey.npz --method=point",
	"carve @camera.json @depth.png --by=depth --grid=@grid.npz --keep-outside=true",
	"carve @camera.json @depth.png --by=silhouette --min=0,0,0 --max=20,4,4 --size=1",
	"cast @mesh.npz @grid.npz --rays=@rays.npy",
	"cast @survey.npz @volume.npz --size=0.5 --camera=@camera.json --query=list",
	"cast @mesh.npz --lidar=@beams.txt --lidar-columns=16 --eye=1,1,1",
	"cluster @survey.npz --radius=0.2",
	"compute @survey.npz --shader=heat.wgsl",
	"convert @survey.npz", "convert @mesh.npz", "convert @grid.npz", "convert @loose.npz", "convert @wide.npy", "convert @survey.npz @bare.npy",
	"denoise @survey.npz --k=4",
	"distance @mesh.npz --points=@cells.npy --query=closest",
	"distance @mesh.npz --resolution=4 --query=occupancy",
	"distance @survey.npz --points=@survey.npz",
	"downsample @survey.npz --size=1", "downsample @bare.npy --size=1", "downsample @wide.npy --size=1", "downsample @bare.npy survey.npz --size=1",
	"filter @survey.npz --polygon=@area.json --where=heat>3",
	"filter @survey.npz --where=x<0",
	"fuse @depth.png --poses=@pose.npy --camera=@camera.json --color=@color.png --size=0.5",
	"fuse @volume.npz @depth.png @depth.png --poses=@poses.npy --camera=@camera.json",
	"fuse @bare.npy @wide.npy --poses=@poses.npy --calib=@calib.txt --size=1 then mesh",
	"grid @survey.npz --size=1", "grid @mesh.npz --size=1 --solid=true",
	"ground @survey.npz",
	"height @survey.npz",
	"info @survey.npz", "info @volume.npz", "info @grid.npz",
	"mesh @field.npz", "mesh @volume.npz", "mesh @grid.npz", "mesh @bare.npy --size=0.5",
	"neighbors @survey.npz --queries=@bare.npy --k=3",
	"normals @survey.npz --k=8",
	"occupancy @bare.npy @survey.npz --poses=@poses.npy --calib=@calib.txt --size=1 --min=0,0,-3 --max=8,8,3 --camera=@camera.json --camera=@camera.json",
	"raster @survey.npz --size=1",
	"render @survey.npz @mesh.npz --camera=@camera.json --size=0.5 --light-samples=1",
	"render @mesh.npz --image=16x8 --mode=depth16",
	"split @survey.npz --length=5 --out=tiles --ext=npz",
	"transform @mesh.npz --matrix=@matrix.txt",
	"transform @survey.npz --matrix=@matrix.txt then transform --matrix=@nudge.txt then downsample --size=1",
	"visibility @survey.npz --eye=5,5,4 --size=0.5",
	"volume @survey.npz --base=@survey.npz --size=1 --polygon=@area.json",
	"voxelize @bare.npy @survey.npz --size=1",
	"voxelize @wide.npy --size=1,1,1 --max-points=3 --padded=true --point-voxels=true",
}

// onlyFiles are the options whose data has no form as arrays.
var onlyFiles = []string{"render --path", "compute --shader"}

func TestTheLinesCoverTheTable(t *testing.T) {
	for _, operation := range op.All() {
		has := func(part string) bool {
			return slices.ContainsFunc(lines, func(line string) bool {
				return strings.HasPrefix(line, operation.Name+" @") && strings.Contains(line, part)
			})
		}
		if !has("") {
			t.Errorf("no line calls %s with arrays", operation.Name)
		}
		step := operation.NewStep()
		for _, option := range step.Flags() {
			if flag := "--" + option.Name; step.TakesData(option) && !has(flag+"=@") && !slices.Contains(onlyFiles, operation.Name+" "+flag) {
				t.Errorf("no line gives arrays to %s of %s", flag, operation.Name)
			}
		}
	}
}

// command runs a line as the command does, from files to a file.
func (d desk) command(line string) (arrays []geom.NamedArray, outcome *run.Outcome) {
	var chain run.Chain
	for _, given := range d.call(strings.ReplaceAll(line, "@", "")).Steps {
		step := op.Lookup(given.Name).NewStep()
		for _, value := range given.Inputs {
			step.Arguments = append(step.Arguments, value.Text)
		}
		for _, option := range given.Options {
			succeed(step.Set(option.Name, option.Text))
		}
		succeed(step.TakeLastArgument())
		chain = append(chain, step)
	}
	if last := chain.Last(); chain.Gives() == op.Picture {
		last.Output = "out.png"
	} else if last.Operation.Output != "" {
		last.Output = "out.npz"
	}
	outcome = must(must(run.NewTask(chain, time.Now())).Run(d.Context(), run.Choice{Options: engine.Options{Device: d.call(line).Device}}))
	switch chain.Last().Output {
	case "out.npz":
		arrays = must(format.ReadArrays(d.Context(), "out.npz"))
	case "out.png":
		arrays = d.do("read out.png").Arrays
	}
	return arrays, outcome
}

func (d desk) allBytes() map[string]string {
	all := map[string]string{}
	for name, arrays := range d.arrays {
		for _, a := range arrays {
			all[name] += string(record.Bytes(a.Data))
		}
	}
	return all
}

func TestArraysGetTheCommandsAnswers(t *testing.T) {
	d := newDesk(t)
	before := d.allBytes()
	for _, line := range lines {
		t.Run(line, func(t *testing.T) {
			d := desk{t, d.Session, d.arrays}
			want, outcome := d.command(line)
			succeed(os.RemoveAll("tiles"))
			got := d.do(line)
			d.same(got.Arrays, want)
			d.sameReport(got.Report, must(json.Marshal(outcome.Keys())))
			if len(got.Warnings) != len(outcome.Warnings) {
				t.Errorf("the warnings are %q, want %q", got.Warnings, outcome.Warnings)
			}
			for name, bytes := range d.allBytes() {
				if bytes != before[name] {
					t.Fatalf("the call has changed the arrays of %s", name)
				}
			}
		})
	}
}
