// Command laz reads a cloud piece by piece, with all its attributes, and keeps nothing. bench/pdal_laz.py times it.
// With --decode it only decompresses some files, for bench/files.py.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func main() {
	summary := flag.Bool("summary", false, "print the number of points and their mean, as JSON")
	decode := flag.Bool("decode", false, "decompress all the files, and print the number of points and their bounds, as JSON")
	flag.Parse()
	if *decode {
		if err := decodeAll(context.Background(), flag.Args()); err != nil {
			log.Fatal(err)
		}
		return
	}
	file, err := format.Open(context.Background(), flag.Arg(0), format.Options{})
	if err != nil {
		log.Fatal(err)
	}
	var points int
	var total geom.Vec3
	for piece, err := range file.Pieces(context.Background()) {
		if err != nil {
			log.Fatal(err)
		}
		if *summary {
			points, total = points+piece.Len(), total.Add(sumOf(piece))
		}
	}
	if *summary {
		if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"points": points, "mean": total.Scale(1 / float64(points))}); err != nil {
			log.Fatal(err)
		}
	}
}

func sumOf(cloud *geom.Cloud) (sum geom.Vec3) {
	for i := range cloud.Len() {
		sum = sum.Add(cloud.Point(i))
	}
	return sum
}
