package trace

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/voxcast/voxcast/internal/host/memory"
)

// These are the bytes that one answer takes of the host.
const (
	ClosestBytes = 56
	// ListedRayBytes and ListedHitBytes are for a list, and ScanBytes for a LiDAR's ray with its return.
	ListedRayBytes, ListedHitBytes = 8, 24
	ScanBytes                      = 72
	lightBytes                     = 8
)

// Bytes returns what the fields of one hit take of the host.
func (f Fields) Bytes() (bytes int) {
	for field, size := range [...]int{4, 4, 4, 8, 12, 12, 12} {
		if f == 0 || f>>field&1 == 1 {
			bytes += size
		}
	}
	return bytes
}

// reserve sets room aside for a query's answers, unless a previous result has that of so many.
func (s *Scene) reserve(count, each int, what string, reused int) (release func(), err error) {
	if reused >= count {
		return func() {}, nil
	}
	return memory.Need{Count: count, Each: each, What: what, Remedy: memory.AtATime}.Reserve(s.device.HostMemory)
}

func (s *Scene) checkSmoothed(triangles int) error {
	const normalsBytes = 128
	return memory.Need{Count: triangles, Each: normalsBytes, What: "triangles' normals", Remedy: memory.Say("simplify the scene")}.Check(s.device.HostMemory)
}

// checkListed refuses the hits of a list, once they have been counted.
func (s *Scene) checkListed(rays, hits int) error {
	return memory.Need{Count: hits, Each: ListedHitBytes, What: "hits", Remedy: func(most int) string {
		return fmt.Sprintf("list at most %s rays at a time", humanize.Comma(int64(float64(rays)*float64(most)/float64(hits))))
	}}.Check(s.device.HostMemory)
}
