package laz

// median follows the middle of the recent values. It holds five in order, and
// drops the highest or the lowest to make room.
type median struct {
	sorted     [5]int32
	dropLowest uint32
}

func (m *median) add(value int32) {
	kept := m.sorted[m.dropLowest&1:]
	a, b, c, d := kept[0], kept[1], kept[2], kept[3]
	m.dropLowest = oneIf(int64(value) >= int64(m.sorted[2])+int64(m.dropLowest))
	m.sorted[0], m.sorted[1], m.sorted[2] = min(a, value), max(a, min(b, value)), max(b, min(c, value))
	m.sorted[3], m.sorted[4] = max(c, min(d, value)), max(d, value)
}

// position predicts x and y from the steps between like returns, and z from the last return of the same level.
type position struct {
	x, y, z corrector
	steps   [16]struct{ x, y median }
	heights [8]int32
}

func (p *position) yContext(single uint32) uint32 { return single + min(p.x.class&^1, 20) }

func (p *position) zContext(returns uint32) uint32 {
	return oneIf(returns == 1) + min((p.x.class+p.y.class)/2&^1, 18)
}

func (p *position) height(number, returns uint32) *int32 {
	return &p.heights[min(max(number, returns)-min(number, returns), 7)]
}

// decodeXY takes the kind of return, and 1 if it is its pulse's only one.
func (p *position) decodeXY(d *decoder, record []byte, kind, single uint32) {
	steps := &p.steps[kind]
	x := steps.x.sorted[2] + d.correction(&p.x, 32, single)
	y := steps.y.sorted[2] + d.correction(&p.y, 32, p.yContext(single))
	steps.x.add(x)
	steps.y.add(y)
	add32(record, x)
	add32(record[4:], y)
}

func (p *position) decodeZ(d *decoder, record []byte, number, returns uint32) {
	height := p.height(number, returns)
	*height += d.correction(&p.z, 32, p.zContext(returns))
	le.PutUint32(record[8:], uint32(*height))
}
