package cli

import (
	"bytes"
	"os"
	"testing"
)

func TestASavedRasterIsMeshedAsOneInAChainIs(t *testing.T) {
	inFolder(t)
	writeText("land.csv", "x,y,z\n500000,5400000,1\n500001,5400000,2\n500000,5400001,3\n500001,5400001,5\n")
	const raster = "raster land.csv --size 1 --crs EPSG:32632 --device cpu --json"
	voxcast(t, raster+" -o land.npz").succeeded(t)
	voxcast(t, raster+" then mesh -o chained.npz").succeeded(t)
	voxcast(t, "mesh land.npz --device cpu --json -o saved.npz").printed(t, map[string]any{"vertices": 4, "triangles": 2})
	if !bytes.Equal(must(os.ReadFile("saved.npz")), must(os.ReadFile("chained.npz"))) {
		t.Error("the two meshes differ")
	}
	voxcast(t, "raster land.csv --size 1 --device cpu --json -o bare.npz").succeeded(t)
	voxcast(t, "mesh bare.npz --crs EPSG:32632 --device cpu --json -o named.npz").succeeded(t)
	voxcast(t, "info named.npz --json").printed(t, map[string]any{"unit": "metre"})
	voxcast(t, "mesh land.npz --size 1").failed(t, exitUsage, "is a raster", "leave out --size")
	voxcast(t, "info land.npz").failed(t, exitFailed, "this is a raster", "voxcast mesh")
	voxcast(t, "mesh land.npz --device cpu -o land.pcd").noted(t, "land.pcd cannot hold the faces, nor the coordinate system")
}
