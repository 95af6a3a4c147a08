package prim

import "github.com/voxcast/voxcast/internal/compute/gpu"

const scanTile = 8 * gpu.Threads

// Scan replaces the first n words of values by their exclusive prefix sum, and puts the total in word n.
func Scan(j *gpu.Job, values *gpu.Buffer, n int) {
	if n <= 16*scanTile {
		scanRows(j, values, 1, n)
		return
	}
	tiles := gpu.Groups(n, scanTile)
	totals := j.Alloc(4 * (tiles + 1))
	defer j.Free(totals)
	arrays := gpu.Arrays{"values": values, "totals": totals}
	j.Launch(scanTotalsKernel, tiles, uint32(n), arrays)
	Scan(j, totals, tiles)
	j.Launch(scanTilesKernel, tiles, uint32(n), arrays)
}

// scanRows scans each row of a table on its own, and puts the rows' totals after the table.
func scanRows(j *gpu.Job, table *gpu.Buffer, rows, length int) {
	j.Launch(scanRowsKernel, rows, []uint32{uint32(rows), uint32(length)}, gpu.Arrays{"values": table})
}

// ListMarked returns the positions of the ones among n zeros and ones, and waits to learn their count. It takes over
// marks, which has a spare word after them.
func ListMarked(j *gpu.Job, marks *gpu.Buffer, n int) (positions *gpu.Buffer, count int, err error) {
	defer j.Free(marks)
	Scan(j, marks, n)
	total, err := j.ReadWords(marks, n, 1)
	count = int(total[0])
	positions = j.Alloc(4 * count)
	j.Launch(listMarkedKernel, gpu.Groups(n, gpu.Threads), uint32(n), gpu.Arrays{"places": marks, "rows": positions})
	return positions, count, err
}

// ScanCPU replaces all but the last of values by their exclusive prefix sum, and the last by their total.
func ScanCPU(values []uint32) {
	sum := uint32(0)
	for i, value := range values {
		values[i] = sum
		sum += value
	}
}
