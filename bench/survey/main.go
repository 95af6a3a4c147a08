// Command survey writes the inputs of the benchmarks of whole jobs, and checks their outputs. Its checks share no code with the engine.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"

	"golang.org/x/sync/errgroup"
)

const usage = `usage:
  survey write CLOUD FORM FILE    CLOUD is such as survey-10M or town-1B; FORM is las, shuffled, las3, las7, ply or pcd
  survey tiles CLOUD FOLDER       write CLOUD as LAZ tiles of about 4 million points
  survey view CLOUD COMMAND...    time and check a viewer of CLOUD, twice
  survey voxels CLOUD IN OUT      check that OUT.las has a point for each voxel of 0.5 of IN.las, which is CLOUD
  survey alike A B                check that two LAS files have the same points, to within one step
  survey kept ABOVE IN OUT        check that OUT.las has the records of IN.las whose intensity is over ABOVE
  survey ground CLOUD OUT         check that OUT.las has class 2 on the land of CLOUD, and nowhere else
  survey surface CLOUD OUT        check that OUT.tif has the greatest z of each cell of CLOUD
  survey canopy CLOUD OUT         check that OUT.tif has the greatest height above the land
  survey pictures A B             check that two PNG files show the same`

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	switch {
	case len(args) == 4 && (args[0] == "write" || args[0] == "voxels"):
		c, err := parseCloud(args[1])
		if err != nil {
			return err
		}
		if args[0] == "write" {
			return write(c, args[2], args[3])
		}
		return checkVoxels(c, args[2], args[3])
	case len(args) == 3 && args[0] == "tiles", len(args) > 3 && args[0] == "view":
		c, err := parseCloud(args[1])
		if err != nil {
			return err
		}
		if args[0] == "tiles" {
			return writeTiles(c, args[2])
		}
		return timeViewer(c, args[2:])
	case len(args) == 4 && args[0] == "kept":
		above, err := strconv.Atoi(args[1])
		if err != nil {
			return err
		}
		return checkKept(above, args[2], args[3])
	case len(args) == 3 && terrainChecks[args[0]] != nil:
		c, err := parseCloud(args[1])
		if err != nil {
			return err
		}
		return terrainChecks[args[0]](c, args[2])
	case len(args) == 3 && args[0] == "alike":
		return checkAlike(args[1], args[2])
	case len(args) == 3 && args[0] == "pictures":
		return checkPictures(args[1], args[2])
	}
	return errors.New(usage)
}

// blockPoints is how many points one core takes at a time.
const blockPoints = 1 << 16

// inBlocks cuts n items into ranges, and calls work for each on all cores.
func inBlocks(n, size int, work func(from, to int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for from := 0; from < n; from += size {
		group.Go(func() error { return work(from, min(n, from+size)) })
	}
	return group.Wait()
}
