package main

import (
	"bufio"
	"bytes"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
)

// checkAlike allows a step's difference, since a mean that lies halfway between two steps may be rounded to either.
func checkAlike(first, second string) error {
	return withBoth(first, second, func(a, b *lasFile) error {
		if a.points != b.points {
			return fmt.Errorf("%s has %d points, and %s has %d", first, a.points, second, b.points)
		}
		return inBlocks(a.points, blockPoints, func(from, to int) error {
			ours, err := a.read(from, to)
			if err != nil {
				return err
			}
			theirs, err := b.read(from, to)
			for i, q := range theirs {
				p := ours[i]
				for axis := range 3 {
					if apart := p.steps[axis] - q.steps[axis]; apart < -1 || apart > 1 || p.intensity != q.intensity {
						return fmt.Errorf("point %d is %v in %s, and %v in %s", from+i, p, first, q, second)
					}
				}
			}
			return err
		})
	})
}

func checkKept(above int, input, output string) error {
	return withBoth(input, output, func(in, out *lasFile) error {
		if in.Scale != out.Scale || in.Offset != out.Offset {
			return fmt.Errorf("the output has scale %v and offset %v, which are not the input's", out.Scale, out.Offset)
		}
		source, result := bufio.NewReaderSize(in.records(0, in.points), 1<<20), bufio.NewReaderSize(out.records(0, out.points), 1<<20)
		want, got, kept := make([]byte, in.RecordBytes), make([]byte, out.RecordBytes), 0
		for i := range in.points {
			if _, err := io.ReadFull(source, want); err != nil {
				return fmt.Errorf("%s: %w", input, err)
			}
			if int(le.Uint16(want[12:])) <= above {
				continue
			}
			if _, err := io.ReadFull(result, got); err != nil || !bytes.Equal(got, want) {
				return fmt.Errorf("the output's record %d is not the input's record %d", kept, i)
			}
			kept++
		}
		if kept != out.points {
			return fmt.Errorf("the output has %d points, but should have %d", out.points, kept)
		}
		return nil
	})
}

// checkPictures holds two pictures to what devices promise: 99% of the pixels agree within 2 levels of 255.
func checkPictures(first, second string) error {
	var pictures [2]image.Image
	for i, path := range []string{first, second} {
		encoded, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if pictures[i], err = png.Decode(bytes.NewReader(encoded)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	a, b, size := pictures[0], pictures[1], pictures[0].Bounds().Size()
	if b.Bounds().Size() != size {
		return fmt.Errorf("the pictures have sizes %v and %v", size, b.Bounds().Size())
	}
	differing, drawn := 0, 0
	for y := range size.Y {
		for x := range size.X {
			r, g, blue, _ := a.At(x, y).RGBA()
			r2, g2, blue2, _ := b.At(x, y).RGBA()
			if max(max(r, r2)-min(r, r2), max(g, g2)-min(g, g2), max(blue, blue2)-min(blue, blue2)) > 2*0x101 {
				differing++
			}
			if a.At(x, y) != a.At(0, 0) {
				drawn++
			}
		}
	}
	if pixels := size.X * size.Y; differing > pixels/100 || drawn < pixels/20 {
		return fmt.Errorf("of %d pixels, %d show the cloud and %d differ", pixels, drawn, differing)
	}
	return nil
}
