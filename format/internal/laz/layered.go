package laz

import "slices"

// Where the fields of point formats 6 to 10 lie, if not as in the others.
const (
	flagsAt           = 15
	classAt           = 16
	angleAt           = 18
	sourceAt          = 20
	timeAt            = 22
	layeredPointBytes = 30

	channelBits = 0x30
)

// The layers of the first 30 bytes, in the order in which they are stored.
const (
	xyLayer = iota
	zLayer
	classLayer
	flagsLayer
	intensityLayer
	angleLayer
	userDataLayer
	sourceLayer
	timeLayer
	pointLayers
)

// The bits of a point's first symbol. The two lowest tell how the return number changed.
const (
	returnsChanged = 4 << iota
	angleChanged
	timeChanged
	sourceChanged
	channelChanged
)

// layeredKinds holds, by number of returns, a hexadecimal digit for each return number, from the left.
var layeredKinds = [16]uint64{
	0x0123453445555555, 0x1013333333333333, 0x2124444444433333, 0x3345444444444444,
	0x4344544444444444, 0x5344454444444444, 0x3344445444444444, 0x4344444544444444,
	0x4344444454444444, 0x5344444445444444, 0x5344444444544444, 0x5334444444455444,
	0x5334444444455544, 0x5334444444445554, 0x5334444444444555, 0x5334444444444455,
}

func channelOf(point []byte) uint32 { return uint32(point[flagsAt] & channelBits >> 4) }

// flagsOf returns the six flags without the channel that lies among them.
func flagsOf(point []byte) byte { return point[flagsAt]>>6<<4 | point[flagsAt]&15 }

func layeredReturn(point []byte) (number, returns uint32) {
	return uint32(point[returnsAt] & 15), uint32(point[returnsAt] >> 4)
}

// placeInPulse is 2 for the first return plus 1 for the last.
func placeInPulse(number, returns uint32) uint32 {
	return 2*oneIf(number == 1) + oneIf(number >= returns)
}

// scanner is what is known of the points of one scanner channel.
type scanner struct {
	last        [layeredPointBytes]byte
	timeChanged uint32

	changes                  [8]model
	channels, numberSteps    model
	returns, numbers         [16]model
	position                 position
	classes, flags, userData [64]model
	intensities              [8]uint16
	intensity, angle, source corrector
	time                     timeV2
}

func (s *scanner) changeModel() *model {
	number, returns := layeredReturn(s.last[:])
	return &s.changes[oneIf(number == 1)+2*oneIf(number >= returns)+4*s.timeChanged]
}

func (s *scanner) kind(number, returns uint32) uint32 {
	return 2*uint32(layeredKinds[returns]>>(60-4*number)&15) + s.timeChanged
}

func (s *scanner) classModel(place uint32) *model {
	return &s.classes[2*uint32(s.last[classAt]&31)+oneIf(place == 3)]
}

func (s *scanner) lastIntensity(place uint32) *uint16 { return &s.intensities[2*place+s.timeChanged] }

func (s *scanner) userDataModel() *model { return &s.userData[s.last[userDataAt]/4] }

// layeredPoint is versions 3 and 4 of the first 30 bytes. A layer is nil if its field never changes or is not wanted.
type layeredPoint struct {
	layers   [pointLayers]*decoder
	scanners [4]*scanner
	channel  uint32
}

// tune switches to a channel. One that is new starts from the given point.
func (p *layeredPoint) tune(channel uint32, point []byte) *scanner {
	p.channel = channel
	if p.scanners[channel] == nil {
		s := &scanner{last: [layeredPointBytes]byte(point)}
		s.last[flagsAt] = s.last[flagsAt]&^channelBits | byte(channel<<4)
		s.time.decoder = p.layers[timeLayer]
		for i := range 8 {
			s.position.heights[i], s.intensities[i] = int32(le.Uint32(point[8:])), le.Uint16(point[intensityAt:])
		}
		p.scanners[channel] = s
	}
	return p.scanners[channel]
}

// next decodes a point into record, and reports whether its channel is another than the last point's.
func (p *layeredPoint) next(record []byte) bool {
	d, s := p.layers[xyLayer], p.scanners[p.channel]
	changed := d.symbol(s.changeModel(), 128)
	if changed&channelChanged != 0 {
		s = p.tune((p.channel+d.symbol(&s.channels, 3)+1)%4, s.last[:])
	}
	point := s.last[:]
	number, returns := layeredReturn(point)
	s.timeChanged = oneIf(changed&timeChanged != 0)
	if changed&returnsChanged != 0 {
		returns = d.symbol(&s.returns[returns], 16)
	}
	switch step := changed & 3; {
	case step < 2:
		number += step
	case step == 2:
		number--
	case s.timeChanged != 0:
		number = d.symbol(&s.numbers[number], 16)
	default:
		number += d.symbol(&s.numberSteps, 13) + 2
	}
	number %= 16
	point[returnsAt] = byte(returns<<4 | number)

	s.position.decodeXY(d, point, s.kind(number, returns), oneIf(returns == 1))
	if d := p.layers[zLayer]; d != nil {
		s.position.decodeZ(d, point, number, returns)
	}
	p.decodeAttributes(s, changed, placeInPulse(number, returns))
	*(*[layeredPointBytes]byte)(record) = s.last
	return changed&channelChanged != 0
}

func (p *layeredPoint) decodeAttributes(s *scanner, changed, place uint32) {
	point := s.last[:]
	if d := p.layers[classLayer]; d != nil {
		point[classAt] = d.byte(s.classModel(place))
	}
	if d := p.layers[flagsLayer]; d != nil {
		flags := byte(d.symbol(&s.flags[flagsOf(point)], 64))
		point[flagsAt] = flags>>4<<6 | point[flagsAt]&channelBits | flags&15
	}
	if d := p.layers[intensityLayer]; d != nil {
		intensity := s.lastIntensity(place)
		*intensity += uint16(d.correction(&s.intensity, 16, place))
		le.PutUint16(point[intensityAt:], *intensity)
	}
	if d := p.layers[angleLayer]; d != nil && changed&angleChanged != 0 {
		d.correct16(point[angleAt:], &s.angle, s.timeChanged)
	}
	if d := p.layers[userDataLayer]; d != nil {
		point[userDataAt] = d.byte(s.userDataModel())
	}
	if d := p.layers[sourceLayer]; d != nil && changed&sourceChanged != 0 {
		d.correct16(point[sourceAt:], &s.source, 0)
	}
	if s.time.decoder != nil && s.timeChanged != 0 {
		s.time.next(point[timeAt:])
	}
}

// follower codes fields that come after the first 30 bytes, with a predictor for each scanner channel.
type follower struct {
	at           int
	version      uint16
	newPredictor func() predictor
	predictors   [4]predictor
	last         [4][]byte
	channel      uint32
}

func (f *follower) start(channel uint32, fields []byte) {
	f.channel, f.predictors[channel], f.last[channel] = channel, f.newPredictor(), slices.Clone(fields)
}

// next keeps two slips of version 3, which its files depend on: only a point that switches channel is given
// its own channel, the rest being given 0, and a return to a known channel goes on from the values of the one it left.
func (f *follower) next(record []byte, channel uint32, switched bool) {
	if f.version == 3 && !switched {
		channel = 0
	}
	fields := f.last[f.channel]
	if channel != f.channel {
		known := f.predictors[channel] != nil
		if !known {
			f.start(channel, fields)
		}
		if f.channel = channel; !known || f.version > 3 {
			fields = f.last[channel]
		}
	}
	f.predictors[channel].next(fields)
	copy(record[f.at:], fields)
}
