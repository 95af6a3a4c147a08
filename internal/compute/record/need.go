package record

import (
	"github.com/voxcast/voxcast/geom"
	"github.com/voxcast/voxcast/internal/host/memory"
)

// Need returns what so many points of a schema take on the host.
func Need(schema *geom.Cloud, rows int) memory.Need {
	return memory.Need{Count: rows, Each: Plain(schema).Stride, What: "points, held at once,", Remedy: memory.Say("thin them with `voxcast downsample`")}
}
