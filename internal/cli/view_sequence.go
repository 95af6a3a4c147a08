package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/voxcast/voxcast/internal/op"
	"github.com/voxcast/voxcast/web"
)

// sequenceFlags are those of view that play a folder of frames.
type sequenceFlags struct {
	folder  string
	options web.SequenceOptions
}

func (s *sequenceFlags) declare(flags *pflag.FlagSet) {
	flags.StringVar(&s.folder, "sequence", "", "play the clouds in `FOLDER`, or those of a glob in quotes, one after another on a timeline")
	flags.StringVar(&s.options.Poses, "poses", "", "place the sequence's frames by the poses in `FILE`, as fuse does (default: the poses that the frames record)")
	flags.StringVar(&s.options.Calibration, "calib", "", "convert KITTI's camera poses to LiDAR poses with its calib.txt `FILE`")
	flags.Func("frame", "the `KIND` of coordinates that the frames are in: sensor or world (default: what each frame records, or else sensor)", into(&s.options.Coordinates, op.ParseCoordinates))
	flags.Func("fps", "play `N` frames a second (default: by the times in their names, or else 10)", into(&s.options.FPS, parseRate))
}

func parseRate(text string) (float64, error) {
	if rate, err := strconv.ParseFloat(text, 64); err == nil && rate >= 0.001 && rate <= 1000 {
		return rate, nil
	}
	return 0, errors.New("give a number from 0.001 to 1000")
}

func (s *sequenceFlags) check() error {
	if s.folder == "" && s.options != (web.SequenceOptions{}) {
		return op.Usagef("--poses, --calib, --frame and --fps are for a folder of frames; name it with --sequence FOLDER")
	}
	return nil
}

// paths has the folder, if there is one.
func (s *sequenceFlags) paths() []string {
	if s.folder == "" {
		return nil
	}
	return []string{s.folder}
}
