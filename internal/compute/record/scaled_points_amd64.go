package record

import "golang.org/x/sys/cpu"

// decodeFast returns how many of the first rows it has done.
func (p *scaledPoints) decodeFast() (rows int) {
	if rows = len(p.values)/3 - 1; rows == 0 || !cpu.X86.HasAVX2 {
		return 0
	}
	decodePointsAVX2(p, rows)
	return rows
}

// encodeFast is as decodeFast. It has done none if one does not fit.
func (p *scaledPoints) encodeFast() (rows int) {
	if rows = len(p.values)/3 - 1; rows == 0 || !cpu.X86.HasAVX2 || !encodePointsAVX2(p, rows) {
		return 0
	}
	return rows
}

//go:noescape
func decodePointsAVX2(p *scaledPoints, rows int)

//go:noescape
func encodePointsAVX2(p *scaledPoints, rows int) (fit bool)
