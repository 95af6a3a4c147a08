package table

import "github.com/voxcast/voxcast/internal/host/memory"

// CheckWhole refuses to hold so many bytes of a file at once, if the host has no room for them.
func CheckWhole(bytes int64, remedy string) error {
	return memory.Need{Count: int(bytes), Each: 1, What: "bytes that must be read at once", Remedy: memory.Say(remedy)}.Check(0)
}

// UsedTriangleBytes is about the most that work on a mesh takes for each triangle.
const UsedTriangleBytes = 400

// CheckTriangles is the same for a mesh's faces.
func CheckTriangles(count int) error {
	return memory.Need{Count: count, Each: 12, Later: UsedTriangleBytes, What: "triangles", Remedy: memory.Say("simplify the mesh")}.Check(0)
}
