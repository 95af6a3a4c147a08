package laz

// Where the fields of point formats 0 to 5 lie.
const (
	intensityAt      = 12
	returnsAt        = 14
	legacyClassAt    = 15
	legacyAngleAt    = 16
	userDataAt       = 17
	legacySourceAt   = 18
	legacyPointBytes = 20
)

// legacyModels are what both versions of the first 20 bytes share.
type legacyModels struct {
	*decoder
	changes                     model
	intensity, source           corrector
	returns, classes, usersData [256]model
}

// replace decodes a byte with the model that its last value picks.
func (d *decoder) replace(field *byte, models *[256]model) { *field = d.byte(&models[*field]) }

// pointV1 is version 1 of the first 20 bytes.
type pointV1 struct {
	legacyModels
	x, y, z, angle corrector
	xSteps, ySteps [3]int32
}

func (p *pointV1) step(field []byte, steps *[3]int32, c *corrector, context uint32) {
	middle := max(min(steps[0], steps[1]), min(max(steps[0], steps[1]), steps[2]))
	*steps = [3]int32{steps[1], steps[2], middle + p.correction(c, 32, context)}
	add32(field, steps[2])
}

func (p *pointV1) next(record []byte) {
	p.step(record, &p.xSteps, &p.x, 0)
	p.step(record[4:], &p.ySteps, &p.y, min(p.x.class, 19))
	class := (p.x.class + p.y.class) / 2
	p.correct32(record[8:], &p.z, min(class, 19))
	changed := p.symbol(&p.changes, 64)
	if changed&32 != 0 {
		p.correct16(record[intensityAt:], &p.intensity, 0)
	}
	if changed&16 != 0 {
		p.replace(&record[returnsAt], &p.returns)
	}
	if changed&8 != 0 {
		p.replace(&record[legacyClassAt], &p.classes)
	}
	if changed&4 != 0 {
		record[legacyAngleAt] += byte(p.correction(&p.angle, 8, oneIf(class < 3)))
	}
	p.decodeUserAndSource(record, changed)
}

func (p *legacyModels) decodeUserAndSource(record []byte, changed uint32) {
	if changed&2 != 0 {
		p.replace(&record[userDataAt], &p.usersData)
	}
	if changed&1 != 0 {
		p.correct16(record[legacySourceAt:], &p.source, 0)
	}
}

// legacyKinds holds, by number of returns, a hexadecimal digit for each return number, from the left.
var legacyKinds = [8]uint32{0xfedcba98, 0xe0136aa9, 0xd1247bba, 0xc3458ccb, 0xb6789ddc, 0xaabcdeed, 0x9abcdefe, 0x89abcdef}

func legacyReturn(record []byte) (number, returns, kind uint32) {
	number, returns = uint32(record[returnsAt]&7), uint32(record[returnsAt]>>3&7)
	return number, returns, legacyKinds[returns] >> (28 - 4*number) & 15
}

// pointV2 is version 2 of the first 20 bytes.
type pointV2 struct {
	legacyModels
	position    position
	angles      [2]model
	intensities [16]uint16
}

// angleModel goes by the direction of the scan.
func (p *pointV2) angleModel(record []byte) *model { return &p.angles[record[returnsAt]>>6&1] }

func (p *pointV2) next(record []byte) {
	_ = record[legacyPointBytes-1]
	changed := p.symbol(&p.changes, 64)
	if changed&32 != 0 {
		p.replace(&record[returnsAt], &p.returns)
	}
	number, returns, kind := legacyReturn(record)
	if changed&16 != 0 {
		p.intensities[kind] += uint16(p.correction(&p.intensity, 16, min(kind, 3)))
	}
	le.PutUint16(record[intensityAt:], p.intensities[kind])
	if changed&8 != 0 {
		p.replace(&record[legacyClassAt], &p.classes)
	}
	if changed&4 != 0 {
		record[legacyAngleAt] += p.byte(p.angleModel(record))
	}
	if changed&3 != 0 {
		p.decodeUserAndSource(record, changed)
	}
	p.position.decodeXY(p.decoder, record, kind, oneIf(returns == 1))
	p.position.decodeZ(p.decoder, record, number, returns)
}
