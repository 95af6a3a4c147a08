package format_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/voxcast/voxcast/format"
	"github.com/voxcast/voxcast/geom"
)

func openKind(t *testing.T, path string) (points int, isMesh bool) {
	t.Helper()
	file, err := format.Open(t.Context(), path, format.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	return file.Len(), file.IsMesh()
}

func TestATitleThatOpensLikePCDIsStillText(t *testing.T) {
	for _, title := range []string{"Version 1.2", "Fields north of the river"} {
		path := filepath.Join(t.TempDir(), "survey.csv")
		if err := os.WriteFile(path, []byte(title+"\nx,y,z\n1,2,3\n4,5,6\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if points, _ := openKind(t, path); points != 2 {
			t.Errorf("under %q there are %d points, want 2", title, points)
		}
	}
}

func TestAnArchiveWithNoTrianglesIsAnEmptyMesh(t *testing.T) {
	path := filepath.Join(t.TempDir(), "mesh.npz")
	if err := format.Write(t.Context(), path, []geom.NamedArray{
		{Name: "vertices", Array: geom.NewArray([]float32{1, 2, 3}, 1, 3)}, {Name: "triangles", Array: geom.NewArray([]uint32{}, 0, 3)},
	}); err != nil {
		t.Fatal(err)
	}
	if points, isMesh := openKind(t, path); points != 1 || !isMesh {
		t.Errorf("got %d points, and mesh is %t", points, isMesh)
	}
}
