package batch

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/voxcast/voxcast/internal/input"
)

// longestName leaves room, within the 255 bytes of a file's name, for a hash, a frame's number and an extension.
const longestName = 220

// folded is the same for names that some file system takes for one.
func folded(name string) string { return strings.ToLower(norm.NFC.String(name)) }

func stem(path string) string {
	name := filepath.Base(path)
	return strings.TrimSuffix(name, filepath.Ext(name))
}

// nameOutputs gives each place a name of its own that ends in suffix, and is not among the folded names of inputs.
// Those in given keep their names. The others get the same names whichever of their fellows are in given already,
// so shards agree no matter which starts first.
func nameOutputs(places []string, given map[string]string, inputs map[string]bool, suffix string) map[string]string {
	prefixes, names := folderPrefixes(places), map[string]string{}
	hashed := func(place string) string {
		sum := sha256.Sum256([]byte(prefixes[filepath.Dir(place)] + filepath.Base(place) + names[place]))
		return fmt.Sprintf("%s_%x", strings.ToValidUTF8(names[place][max(0, len(names[place])-longestName):], ""), sum[:4])
	}
	for _, place := range places {
		name := stem(place)
		switch kind := filepath.Ext(name); {
		case !strings.EqualFold(kind, ".copc"):
		case strings.EqualFold(suffix, ".laz"): // The output is plain LAZ.
			name = strings.TrimSuffix(name, kind) + "_" + kind[1:]
		case strings.EqualFold(suffix, input.COPCExtension):
			name = strings.TrimSuffix(name, kind)
		}
		if names[place] = strings.ReplaceAll(prefixes[filepath.Dir(place)], "/", "_") + name; len(names[place]) > longestName {
			names[place] = hashed(place)
		}
	}
	for round, clashes := 0, true; clashes; round++ {
		users := map[string]int{}
		for _, name := range names {
			users[folded(name)]++
		}
		clashes = false
		for place, name := range names {
			if users[folded(name)] == 1 && !inputs[folded(name+suffix)] {
				continue
			}
			if clashes = true; round == 0 {
				names[place] += strings.Replace(filepath.Ext(place), ".", "_", 1)
			} else {
				names[place] = hashed(place)
			}
		}
	}
	held := map[string]bool{}
	for _, name := range given {
		held[folded(name)] = true
	}
	for _, place := range places {
		if name, ok := given[place]; ok {
			names[place] = name
			continue
		}
		for held[folded(names[place]+suffix)] {
			names[place] = hashed(place)
		}
		names[place] += suffix
	}
	return names
}

// folderPrefixes tells apart the folders that have a stem in common, by their paths from where those part: "00/scans/".
func folderPrefixes(places []string) map[string]string {
	firstHolders, prefixes := map[string]string{}, map[string]string{}
	for _, place := range places {
		folder, name := filepath.Dir(place), folded(stem(place))
		if first, ok := firstHolders[name]; !ok {
			firstHolders[name] = folder
		} else if first != folder {
			prefixes[first], prefixes[folder] = "", ""
		}
	}
	common := ""
	for folder := range prefixes {
		if common == "" {
			common = folder
		}
		for !holds(common, folder) && common != filepath.Dir(common) {
			common = filepath.Dir(common)
		}
	}
	for folder := range prefixes {
		if below := strings.Trim(strings.ReplaceAll(filepath.ToSlash(strings.TrimPrefix(folder, common)), ":", ""), "/"); below != "" {
			prefixes[folder] = below + "/"
		}
	}
	return prefixes
}

func holds(folder, path string) bool {
	return path == folder || strings.HasPrefix(path, folder+string(filepath.Separator))
}
