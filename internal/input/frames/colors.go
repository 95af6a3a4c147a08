package frames

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/internal/compute/parallel"
	"github.com/voxcast/voxcast/internal/input"
)

// FindColors returns the colour images of a folder or a glob, which may hold the depth images too.
func FindColors(argument string) ([]string, error) {
	paths, _, err := input.Expand([]string{argument}, input.Wanted{Extensions: []string{".png", ".jpg", ".jpeg"}})
	if err != nil {
		return nil, err
	}
	parallel.Do(len(paths), func(i int) {
		if header, err := format.ReadImageHeader(paths[i]); err == nil && header.IsDepth { // A fault waits for the image's use.
			paths[i] = ""
		}
	})
	if paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" }); len(paths) == 0 {
		return nil, fmt.Errorf("%s has only depth images; give --color the folder of the colour images", argument)
	}
	return paths, nil
}

// PairColors returns each frame's colour image: by the times in their names, or else by their names, or else by their
// order. A frame that has none near in time gets "". If none of these ways will do, unpaired is the index of the first
// frame that lacks one, or the number of frames if colours are left over. Otherwise it is -1.
func PairColors(entries []input.Entry, colors []string) (paired []string, unpaired int) {
	paired = make([]string, len(entries))
	if times, colorTimes := Times(entries), Times(input.Files(colors...)); times != nil && colorTimes != nil {
		line := newTimeline(colorTimes)
		for i, seconds := range times {
			if nearest := line.nearest(seconds); nearest >= 0 {
				paired[i] = colors[nearest]
			}
		}
		return paired, -1
	}
	byName := map[string]string{}
	for _, path := range colors {
		byName[sharedName(path)] = path
	}
	isUnique, owners := len(byName) == len(colors), map[string]string{}
	for i, entry := range entries {
		name := sharedName(entry.Name)
		isUnique = isUnique && cmp.Or(owners[name], entry.Name) == entry.Name
		paired[i], owners[name] = byName[name], entry.Name
	}
	unpaired = slices.Index(paired, "")
	switch {
	case isUnique && unpaired < 0:
		return paired, -1
	case len(colors) == len(entries):
		return colors, -1
	case isUnique && slices.ContainsFunc(paired, func(path string) bool { return path != "" }):
		return nil, unpaired
	}
	return nil, min(len(colors), len(entries))
}

var lastNumber = regexp.MustCompile(`([0-9]+)[^0-9]*$`)

// sharedName is what depth_007.png and color_7.jpg have in common.
func sharedName(path string) string {
	if match := lastNumber.FindStringSubmatch(stem(path)); match != nil {
		return strings.TrimLeft(match[1], "0")
	}
	return stem(path)
}
