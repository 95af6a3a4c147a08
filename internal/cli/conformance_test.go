package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/testkit/sharedtest"
)

// recorded is a case that the real Open3D answered, with the command's own answer.
type recorded struct {
	*testing.T
	dir    string
	got    map[string]geom.Array
	Kind   string
	Arrays map[string]string
	Params struct {
		Geometries  int `json:"num_geometries"`
		Samples     int `json:"nsamples"`
		Scale       float64
		TNear, TFar *float64
	}
}

// eachRecorded runs a command line, which ends in the flag for the named input, on each case of an operation.
func eachRecorded(t *testing.T, operation, line, input string, compare func(recorded)) {
	cases := must(filepath.Glob(filepath.Join(sharedtest.Path(t, "conformance/"+operation), "*", "case.json")))
	if len(cases) == 0 {
		t.Fatalf("%s has no cases", operation)
	}
	for _, path := range cases {
		c := recorded{dir: filepath.Dir(path)}
		if check(json.Unmarshal(must(os.ReadFile(path)), &c)); c.Kind == "defect" {
			continue
		}
		t.Run(operation+"/"+filepath.Base(c.dir), func(t *testing.T) {
			inFolder(t)
			c.T = t
			voxcast(t, line, append([]string{filepath.Join(c.dir, input+".npy")}, c.arguments()...)...).succeeded(t)
			c.got = readArchive(t, "out.npz")
			var want []string
			for name := range c.Arrays {
				if name, ok := strings.CutPrefix(name, "out_"); ok {
					want = append(want, name)
				}
			}
			if slices.Sort(want); !slices.Equal(slices.Sorted(maps.Keys(c.got)), want) {
				t.Fatalf("the arrays are %v, want %v", slices.Sorted(maps.Keys(c.got)), want)
			}
			compare(c)
		})
	}
}

// arguments writes the scene's files, and returns them with the case's flags.
func (c recorded) arguments() []string {
	arguments := []string{"--json", "-o", "out.npz"}
	for id := range max(1, c.Params.Geometries) {
		mesh := []geom.NamedArray{named("vertices", []float32{}, 0, 3), named("triangles", []uint32{}, 0, 3)}
		if c.Params.Geometries > 0 {
			mesh[0].Array, mesh[1].Array = c.array(fmt.Sprint("in_vertices_", id)), c.array(fmt.Sprint("in_triangles_", id))
		}
		arguments = append(arguments, fmt.Sprintf("mesh%d.npz", id))
		check(format.Write(c.Context(), arguments[len(arguments)-1], mesh))
	}
	for flag, value := range map[string]*float64{"--tnear=": c.Params.TNear, "--tfar=": c.Params.TFar} {
		if value != nil {
			arguments = append(arguments, fmt.Sprint(flag, *value))
		}
	}
	if c.Params.Samples > 0 {
		arguments = append(arguments, "--sign=parity", fmt.Sprint("--samples=", c.Params.Samples))
	}
	return arguments
}

func (c recorded) array(name string) geom.Array {
	return must(format.ReadArray(context.Background(), filepath.Join(c.dir, name+".npy")))
}

func numbers(array geom.Array) []float64 {
	data := reflect.ValueOf(array.Data)
	values := make([]float64, data.Len())
	for i := range values {
		if value := data.Index(i); value.Kind() != reflect.Bool {
			values[i] = value.Convert(reflect.TypeFor[float64]()).Float()
		} else if value.Bool() {
			values[i] = 1
		}
	}
	return values
}

// near compares an array's type and shape, and its values where the named mask, if any, is set.
func (c recorded) near(name string, tolerance float64, mask string) {
	c.Helper()
	got, want := c.got[name], c.array("out_"+name)
	if reflect.TypeOf(got.Data) != reflect.TypeOf(want.Data) || !slices.Equal(got.Shape, want.Shape) {
		c.Fatalf("%s is %T %v, want %T %v", name, got.Data, got.Shape, want.Data, want.Shape)
	}
	stable := []bool{true}
	if mask != "" {
		stable = c.array("aux_" + mask).Data.([]bool)
	}
	values := numbers(got)
	for i, value := range numbers(want) {
		if stable[i*len(stable)/len(values)] && values[i] != value && !(math.Abs(values[i]-value) <= tolerance) {
			c.Fatalf("%s[%d] is %v, want %v", name, i, values[i], value)
		}
	}
}

func (c recorded) samePrimitives(mask string) {
	c.near("geometry_ids", 0, mask)
	c.near("primitive_ids", 0, mask)
	c.near("primitive_uvs", 1e-3, mask)
	c.near("primitive_normals", 1e-4, mask)
}

func TestCastGivesOpen3DsAnswers(t *testing.T) {
	eachRecorded(t, "cast_rays", "cast --rays", "in_rays", func(c recorded) {
		c.near("t_hit", 1e-5*c.Params.Scale, "stable")
		c.samePrimitives("stable")
	})
	eachRecorded(t, "test_occlusions", "cast --query occluded --rays", "in_rays", func(c recorded) { c.near("occluded", 0, "stable") })
	eachRecorded(t, "count_intersections", "cast --query count --rays", "in_rays", func(c recorded) { c.near("counts", 0, "stable") })
	eachRecorded(t, "list_intersections", "cast --query list --rays", "in_rays", func(c recorded) {
		c.near("ray_splits", math.Inf(1), "")
		stable := c.array("aux_stable").Data.([]bool)
		// Rays that are not stable may have more or fewer rows.
		stableRows := func(array, splits geom.Array) (rows []float64) {
			values, ends, width := numbers(array), splits.Data.([]uint32), uint32(product(array.Shape[1:]))
			for ray := range stable {
				if stable[ray] {
					rows = append(rows, values[ends[ray]*width:ends[ray+1]*width]...)
				}
			}
			return rows
		}
		for name, tolerance := range map[string]float64{"ray_ids": 0, "geometry_ids": 0, "primitive_ids": 0, "t_hit": 1e-5 * c.Params.Scale, "primitive_uvs": 1e-3} {
			got, want := c.got[name], c.array("out_"+name)
			isNear := func(a, b float64) bool { return math.Abs(a-b) <= tolerance }
			if reflect.TypeOf(got.Data) != reflect.TypeOf(want.Data) || !slices.Equal(got.Shape[1:], want.Shape[1:]) ||
				!slices.EqualFunc(stableRows(got, c.got["ray_splits"]), stableRows(want, c.array("out_ray_splits")), isNear) {
				c.Errorf("%s, a %T %v, differs from Open3D's %T %v", name, got.Data, got.Shape, want.Data, want.Shape)
			}
		}
	})
}

func TestDistanceGivesOpen3DsAnswers(t *testing.T) {
	const points = "in_query_points"
	eachRecorded(t, "closest_points", "distance --query closest --points", points, func(c recorded) {
		c.near("points", 1e-4*c.Params.Scale, "stable_point")
		c.samePrimitives("stable_id")
	})
	eachRecorded(t, "distance", "distance --points", points, func(c recorded) { c.near("distance", 1e-5*c.Params.Scale, "") })
	eachRecorded(t, "signed_distance", "distance --query signed --points", points, func(c recorded) {
		c.near("signed_distance", 1e-5*c.Params.Scale, "stable")
	})
	eachRecorded(t, "occupancy", "distance --query occupancy --points", points, func(c recorded) { c.near("occupancy", 0, "stable") })
}

func product(shape []int) int {
	size := 1
	for _, length := range shape {
		size *= length
	}
	return size
}
