// Command laz reads a cloud piece by piece, with all its attributes, and prints the number of points. bench/laz.py times it.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/voxcast/voxcast/format"
)

func main() {
	var options format.Options
	flag.BoolVar(&options.SkipAttributes, "skip-attributes", false, "read only coordinates and colours")
	flag.Parse()
	file, err := format.Open(context.Background(), flag.Arg(0), options)
	if err != nil {
		log.Fatal(err)
	}
	points := 0
	for piece, err := range file.Pieces(context.Background()) {
		if err != nil {
			log.Fatal(err)
		}
		points += piece.Len()
	}
	fmt.Println(points)
}
