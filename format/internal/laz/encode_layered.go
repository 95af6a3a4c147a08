package laz

// layerBits holds, for each layer that is left out if its field never changes, that field's place and bits.
var layerBits = map[int]struct {
	at   int
	mask uint64
}{
	classLayer: {classAt, 0xff}, flagsLayer: {flagsAt, 0xff &^ channelBits}, intensityLayer: {intensityAt, 0xffff},
	angleLayer: {angleAt, 0xffff}, userDataLayer: {userDataAt, 0xff}, sourceLayer: {sourceAt, 0xffff}, timeLayer: {timeAt, 1<<64 - 1},
}

// numberChanges holds the two lowest bits of a point's first symbol, by the step of its return number: none, up, another, or down.
var numberChanges = [16]uint32{0, 1, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 2}

// encode is the inverse of next. A layer is nil if its field never changes.
func (p *layeredPoint) encode(layers *[pointLayers]*encoder, record []byte) (switched bool) {
	point, e, from := (*[layeredPointBytes]byte)(record), layers[xyLayer], p.scanners[p.channel]
	s, channelStep := from, (channelOf(record)-p.channel)%4
	if channelStep != 0 {
		s = p.tune(channelOf(record), from.last[:])
	}
	last := s.last[:]
	lastNumber, lastReturns := layeredReturn(last)
	number, returns := layeredReturn(record)
	numberStep, newTime := (number-lastNumber)%16, oneIf(le.Uint64(last[timeAt:]) != le.Uint64(point[timeAt:]))
	changed := numberChanges[numberStep] + returnsChanged*oneIf(returns != lastReturns) +
		angleChanged*oneIf(differs16(last, record, angleAt)) + timeChanged*newTime +
		sourceChanged*oneIf(differs16(last, record, sourceAt)) + channelChanged*oneIf(channelStep != 0)
	e.symbol(from.changeModel(), 128, changed)
	if channelStep != 0 {
		e.symbol(&from.channels, 3, channelStep-1)
	}
	s.timeChanged = newTime
	if returns != lastReturns {
		e.symbol(&s.returns[lastReturns], 16, returns)
	}
	switch {
	case changed&3 < 3:
	case newTime != 0:
		e.symbol(&s.numbers[lastNumber], 16, number)
	default:
		e.symbol(&s.numberSteps, 13, numberStep-2)
	}
	s.position.encodeXY(e, last, record, s.kind(number, returns), oneIf(returns == 1))
	s.position.encodeZ(layers[zLayer], record, number, returns)
	s.encodeAttributes(layers, point, changed, placeInPulse(number, returns))
	s.last = *point
	return channelStep != 0
}

func (s *scanner) encodeAttributes(layers *[pointLayers]*encoder, point *[layeredPointBytes]byte, changed, place uint32) {
	if e := layers[classLayer]; e != nil {
		e.byte(s.classModel(place), point[classAt])
	}
	if e := layers[flagsLayer]; e != nil {
		e.symbol(&s.flags[flagsOf(s.last[:])], 64, uint32(flagsOf(point[:])))
	}
	if e := layers[intensityLayer]; e != nil {
		intensity := s.lastIntensity(place)
		e.correction16(&s.intensity, place, *intensity, point[intensityAt:])
		*intensity = le.Uint16(point[intensityAt:])
	}
	if changed&angleChanged != 0 {
		layers[angleLayer].correction16(&s.angle, s.timeChanged, le.Uint16(s.last[angleAt:]), point[angleAt:])
	}
	if e := layers[userDataLayer]; e != nil {
		e.byte(s.userDataModel(), point[userDataAt])
	}
	if changed&sourceChanged != 0 {
		layers[sourceLayer].correction16(&s.source, 0, le.Uint16(s.last[sourceAt:]), point[sourceAt:])
	}
	if s.timeChanged != 0 {
		s.time.encode(layers[timeLayer], s.last[timeAt:], point[timeAt:])
	}
}
