package format

import (
	"io"
	"path/filepath"
	"strings"

	"github.com/voxcast/voxcast/format/internal/gltf"
	"github.com/voxcast/voxcast/format/internal/kitti"
)

// Companions returns the other files that Open may read along with path: a glTF's buffers, or a scan's labels.
// A file that cannot be read has none.
func Companions(path string) (paths []string) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".gltf", ".glb":
		paths, _ = withContent(path, func(content *io.SectionReader) ([]string, error) { return gltf.Companions(content, path) })
	case ".bin":
		if labels, _ := kitti.FindLabels(path); labels != "" {
			paths = []string{labels}
		}
	}
	return paths
}
