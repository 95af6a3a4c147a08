package ground

// withoutLow is the twin of wgsl/ground/support.wgsl.
func (s *solver) withoutLow(spots []spot, test supportTest) []spot {
	type other struct{ stride, allowance int }
	var others []other
	for y := -nearby; y <= nearby; y++ {
		for x := -nearby; x <= nearby; x++ {
			if x != 0 || y != 0 {
				others = append(others, other{y*s.columns + x, int(test.Depth) + int(test.Slope)*max(abs(x), abs(y))>>4})
			}
		}
	}
	isSupported := func(cell int) bool {
		height, all, supports := heightOf(spots[cell]), int32(0), int32(0)
		for _, o := range others {
			if near := spots[cell+o.stride]; near != noSpot {
				if all++; heightOf(near) <= height+o.allowance {
					if supports++; supports == test.Enough {
						return true
					}
				}
			}
		}
		return supports >= all/test.Share
	}
	kept := s.newSpots()
	s.eachBand(func(start, end int) {
		for cell := start; cell < end; cell++ {
			if kept[cell] = spots[cell]; spots[cell] != noSpot && !isSupported(cell) {
				kept[cell] = noSpot
			}
		}
	})
	return kept
}
