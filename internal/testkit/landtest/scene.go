// Package landtest has land whose ground is known: made-up scenes, and the labelled samples of the ISPRS filter test.
package landtest

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

// Scene is points in metres, and the truth about each.
type Scene struct {
	Name     string
	Cloud    *geom.Cloud
	IsGround []bool
}

// Score counts the points by their truth and by their class.
type Score struct{ Kept, Lost, Admitted, Removed int }

// Score takes class 2 for the ground.
func (s Scene) Score(classes []uint8) (score Score) {
	for i, isGround := range s.IsGround {
		switch {
		case isGround && classes[i] == 2:
			score.Kept++
		case isGround:
			score.Lost++
		case classes[i] == 2:
			score.Admitted++
		default:
			score.Removed++
		}
	}
	return score
}

// Kappa is Cohen's, in percent.
func (s Score) Kappa() float64 {
	a, b, c, d := float64(s.Kept), float64(s.Lost), float64(s.Admitted), float64(s.Removed)
	return 200 * (a*d - b*c) / ((a+b)*(b+d) + (a+c)*(c+d))
}

// LostShare is the percentage of the ground that was not found, which the field calls the type I error.
func (s Score) LostShare() float64 { return 100 * float64(s.Lost) / float64(s.Kept+s.Lost) }

// AdmittedShare is the percentage of other points that were taken for ground, the type II error.
func (s Score) AdmittedShare() float64 {
	return 100 * float64(s.Admitted) / float64(s.Admitted+s.Removed)
}

// Samples reads each NAME.pcd of a folder that has its ground in NAME-ground.pcd.
func Samples(ctx context.Context, folder string) (scenes []Scene, err error) {
	paths, _ := filepath.Glob(filepath.Join(folder, "*-ground.pcd")) // A folder that is no pattern has no samples.
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s has no file named like samp11-utm-ground.pcd", folder)
	}
	for _, path := range paths {
		stem := strings.TrimSuffix(path, "-ground.pcd")
		ground, err := read(ctx, path)
		if err != nil {
			return nil, err
		}
		scene, isGround := Scene{Name: filepath.Base(stem)}, map[geom.Vec3]bool{}
		if scene.Cloud, err = read(ctx, stem+".pcd"); err != nil {
			return nil, err
		}
		for i := range ground.Len() {
			isGround[ground.Point(i)] = true
		}
		for i := range scene.Cloud.Len() {
			scene.IsGround = append(scene.IsGround, isGround[scene.Cloud.Point(i)])
		}
		scenes = append(scenes, scene)
	}
	return scenes, nil
}

func read(ctx context.Context, path string) (*geom.Cloud, error) {
	file, err := format.Open(ctx, path, format.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return file.Cloud(ctx)
}
