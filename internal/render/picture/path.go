package picture

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/voxcast/voxcast/geom"
)

const (
	// MaxFrames is the most that a fly-through may have.
	MaxFrames = 10_000

	pathVersion  = 1
	maxPathBytes = 16 << 20
	defaultFPS   = 20
	// defaultLeg is the number of seconds from one viewpoint to the next.
	defaultLeg  = 2
	pathExample = `{"version": 1, "viewpoints": [{"eye": [0,-9,3], "target": [0,0,0]}, ...]}`
)

// pathFile is the JSON of a fly-through, which docs/reference/pictures.md describes. A null in a vector stays nil.
type pathFile struct {
	Version    float64  `json:"version"`
	FPS        *float64 `json:"fps"`
	Viewpoints []struct {
		Time   *float64   `json:"time"`
		Eye    []*float64 `json:"eye"`
		Target []*float64 `json:"target"`
		Up     []*float64 `json:"up"`
		FOV    *float64   `json:"fov"`
	} `json:"viewpoints"`
}

// Path is a fly-through: viewpoints in order of time.
type Path struct {
	FPS        float64
	viewpoints []viewpoint
}

// A viewpoint has zeros for an up or a field of view that is not given.
type viewpoint struct {
	time            float64
	eye, target, up geom.Vec3
	fov             float64
}

// ReadPath reads a fly-through's JSON.
func ReadPath(r io.Reader) (Path, error) {
	path, err := ReadLongPath(r)
	if err == nil && !(path.frames() <= MaxFrames) {
		return path, fmt.Errorf("%g seconds at %g fps are %g frames, and the limit is %d; lower fps, or cut the path in parts", path.seconds(), path.FPS, path.frames(), MaxFrames)
	}
	return path, err
}

// ReadLongPath is ReadPath for a caller that lowers FPS itself, to keep within MaxFrames.
func ReadLongPath(r io.Reader) (Path, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxPathBytes+1))
	if err != nil {
		return Path{}, err
	}
	if len(data) > maxPathBytes {
		return Path{}, fmt.Errorf("a fly-through has at most %d MiB; is this the right file?", maxPathBytes>>20)
	}
	// The version is read by itself, since a later one may have other keys.
	var header struct{ Version float64 }
	if err := json.Unmarshal(data, &header); err != nil {
		return Path{}, describeJSON(err, data)
	}
	if header.Version > pathVersion {
		return Path{}, fmt.Errorf("the fly-through is of version %g, and this program reads version %d; update Voxcast", header.Version, pathVersion)
	}
	if header.Version != pathVersion {
		return Path{}, fmt.Errorf("the version is missing; a fly-through looks like %s", pathExample)
	}
	var file pathFile
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&file); err != nil {
		return Path{}, describeJSON(err, data)
	}
	return file.path()
}

func describeJSON(err error, data []byte) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		err = fmt.Errorf("line %d is not valid JSON: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	} else if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s holds an unexpected %.40s", cmp.Or(mismatch.Field, "the file"), mismatch.Value)
	}
	return fmt.Errorf("%.200w; a fly-through looks like %s", err, pathExample)
}

func (f pathFile) path() (Path, error) {
	path := Path{FPS: *cmp.Or(f.FPS, new(float64(defaultFPS)))}
	if path.FPS <= 0 {
		return path, fmt.Errorf("fps is %g; it must be above 0", path.FPS)
	}
	if len(f.Viewpoints) == 0 {
		return path, fmt.Errorf("there are no viewpoints; a fly-through looks like %s", pathExample)
	}
	last := viewpoint{time: -defaultLeg}
	for i, given := range f.Viewpoints {
		v := viewpoint{time: *cmp.Or(given.Time, new(last.time+defaultLeg)), up: last.up, fov: *cmp.Or(given.FOV, &last.fov)}
		err := cmp.Or(setVector(&v.eye, "eye", given.Eye), setVector(&v.target, "target", given.Target))
		if given.Up != nil {
			err = cmp.Or(err, setVector(&v.up, "up", given.Up))
			v.up = v.up.Unit()
		}
		switch {
		case err != nil:
		case i > 0 && v.time <= last.time:
			err = fmt.Errorf("its time, %g, must come after %g", v.time, last.time)
		case v.eye == v.target:
			err = errors.New("the eye and the target must differ")
		case !v.up.IsFinite():
			err = errors.New("up must not be zero")
		case given.FOV != nil && (v.fov <= 0 || v.fov >= 180):
			err = fmt.Errorf("fov is %g; it must lie between 0 and 180 degrees", v.fov)
		}
		if err != nil {
			return path, fmt.Errorf("viewpoint %d: %w", i+1, err)
		}
		path.viewpoints, last = append(path.viewpoints, v), v
	}
	return path, nil
}

func setVector(vector *geom.Vec3, name string, values []*float64) error {
	if len(values) != len(vector) || slices.Contains(values, nil) {
		return fmt.Errorf("%s must be three numbers, such as [0, -9, 3]", name)
	}
	*vector = geom.Vec3{*values[0], *values[1], *values[2]}
	return nil
}

func (p Path) seconds() float64 { return p.viewpoints[len(p.viewpoints)-1].time - p.viewpoints[0].time }

// isLoop reports whether the path leaves its start and ends there.
func (p Path) isLoop() bool {
	first, last := p.viewpoints[0], p.viewpoints[len(p.viewpoints)-1]
	last.time = first.time
	return len(p.viewpoints) > 2 && first == last
}

// steps is the number of equal steps in time from the first viewpoint to the last.
func (p Path) steps() float64 {
	return max(math.Round(p.seconds()*p.FPS), min(1, float64(len(p.viewpoints)-1)))
}

// frames leaves out a loop's last, which would repeat its first.
func (p Path) frames() float64 {
	if p.isLoop() {
		return p.steps()
	}
	return p.steps() + 1
}

// Frames returns the number of pictures.
func (p Path) Frames() int { return int(p.frames()) }

// Up returns that of the first viewpoint, or zero if it has none.
func (p Path) Up() geom.Vec3 { return p.viewpoints[0].up }
