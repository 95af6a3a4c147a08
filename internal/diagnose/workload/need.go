package workload

import (
	"fmt"
	"strconv"

	"github.com/voxcast/voxcast/internal/host/memory"
)

// ScanBytes is what the host takes for each point of a scan, or of unkind-N: its forms, their results and the checks.
const ScanBytes = 144

// Need returns about what the host takes for a workload's input, its results and their check.
func (w Workload) Need() memory.Need {
	const pointBytes, fixedBytes, pictureBytes = 96, 400_000_000, 192 << 20
	parts := sizedName.FindStringSubmatch(w.Name)
	if parts == nil {
		if w.Name == "scan" || w.Name == "align" || w.Name == "occupancy" || w.Name == "frame" { // Two are in memory already, and two are small.
			return memory.Need{}
		}
		return memory.Need{Count: fixedBytes, Each: 1, What: "bytes of inputs and results", Remedy: memory.Say("choose a workload such as terrain-500k")}
	}
	count, _ := strconv.Atoi(parts[2]) // Parse has read it.
	need := memory.Need{Count: count * suffixes[parts[3]], Each: pointBytes, What: "points"}
	beside := 0
	switch parts[1] {
	case "unkind":
		need.Each = ScanBytes
	case "neighbors":
		need.Each += 20 * neighborsK // the result, and a copy of its squares
	case "normals", "denoise", "cluster":
		need.Each *= 2
	case "grid", "viewer":
		beside = pictureBytes / pointBytes
	}
	need.Remedy = func(most int) string { return fmt.Sprintf("use %s-%dk", parts[1], max(most/4, most-beside)/1000) }
	return need
}
