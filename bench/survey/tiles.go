package main

import (
	"context"
	"fmt"
	"iter"
	"math"
	"path/filepath"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

const tilePoints = 4_000_000

// tile is its points, in order, in runs.
type tile [][]point

func (t tile) Pieces(context.Context) iter.Seq2[*geom.Cloud, error] {
	return func(yield func(*geom.Cloud, error) bool) {
		var xyz []float64
		var intensities []uint16
		for i, run := range t {
			for _, p := range run {
				xyz, intensities = append(xyz, p.position(0), p.position(1), p.position(2)), append(intensities, p.intensity)
			}
			if len(intensities) < 4*blockPoints && i < len(t)-1 {
				continue
			}
			piece := geom.NewCloud(xyz)
			piece.Attributes = []geom.NamedArray{{Name: "intensity", Array: geom.NewArray(intensities, len(intensities))}}
			piece.Georeference = &geom.Georeference{Scale: geom.Vec3{scale, scale, scale}, Offset: offset}
			if xyz, intensities = make([]float64, 0, cap(xyz)), make([]uint16, 0, cap(intensities)); !yield(piece, nil) {
				return
			}
		}
	}
}

// writeTiles cuts a cloud into square LAZ tiles, a row of them at a time.
func writeTiles(c cloud, folder string) error {
	across := max(2, int(math.Round(math.Sqrt(float64(c.points)/tilePoints))))
	for row := range across {
		first, end := row*c.points/across, (row+1)*c.points/across
		tiles := make([]tile, across)
		for column := range tiles {
			tiles[column] = make(tile, (end-first+blockPoints-1)/blockPoints)
		}
		_ = inBlocks(end-first, blockPoints, func(from, to int) error { // It cannot fail.
			runs := make([][]point, across)
			for index := first + from; index < first+to; index++ {
				p := c.point(index)
				column := min(int(float64(p.steps[0])*scale/c.side*float64(across)), across-1)
				runs[column] = append(runs[column], p)
			}
			for column, run := range runs {
				tiles[column][from/blockPoints] = run
			}
			return nil
		})
		if err := inBlocks(across, 1, func(column, _ int) error {
			return writeTile(filepath.Join(folder, fmt.Sprintf("tile-%d-%d.laz", row, column)), tiles[column])
		}); err != nil {
			return err
		}
	}
	return nil
}

func writeTile(path string, t tile) error {
	_, err := format.WriteCloud(context.Background(), path, t)
	return err
}
