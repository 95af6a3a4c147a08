package geom_test

import (
	"context"
	"fmt"
	"iter"
	"log"

	"github.com/voxcast/voxcast/geom"
)

func ExampleLookAt() {
	eye, target, up := geom.Vec3{0, -5, 0}, geom.Vec3{0, 0, 0}, geom.Vec3{0, 0, 1}
	camera, err := geom.LookAt(eye, target, up, 90, 640, 480)
	if err != nil {
		log.Fatal(err)
	}
	pixel := camera.Intrinsic.Mul(camera.Rotation).Apply(geom.Vec3{1, 0, 1}.Sub(camera.Eye))
	fmt.Printf("column %.0f, row %.0f, depth %.0f\n", pixel[0]/pixel[2], pixel[1]/pixel[2], pixel[2])
	// Output: column 384, row 176, depth 5
}

// line is a Source that makes its points one piece at a time.
type line struct{ points int }

func (l line) Pieces(ctx context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		for x := range l.points {
			if err := ctx.Err(); !yield(geom.NewCloud([]float64{float64(x), 0, 0}), err) || err != nil {
				return
			}
		}
	}
}

func ExampleSource() {
	cloud, err := geom.Collect(context.Background(), line{points: 3})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(cloud.Len(), cloud.Point(2))
	// Output: 3 [2 0 0]
}

func ExampleCloud_Attribute() {
	cloud := geom.NewCloud([]float32{0, 0, 0, 1, 0, 0})
	cloud.Attributes = []geom.NamedArray{{Name: "ring", Array: geom.NewArray([]uint16{3, 4}, 2)}}
	if rings, ok := cloud.Attribute("ring"); ok {
		fmt.Println(rings.Data.([]uint16))
	}
	_, ok := cloud.Attribute("intensity")
	fmt.Println(ok)
	// Output:
	// [3 4]
	// false
}
