package laz

// Each encode here is the inverse of its type's next, and keeps the same state. It takes the fields of the last point and of this one.

func (p *position) encodeXY(e *encoder, last, record []byte, kind, single uint32) {
	steps := &p.steps[kind]
	x, y := int32(le.Uint32(record)-le.Uint32(last)), int32(le.Uint32(record[4:])-le.Uint32(last[4:]))
	e.correction(&p.x, 32, single, x-steps.x.sorted[2])
	e.correction(&p.y, 32, p.yContext(single), y-steps.y.sorted[2])
	steps.x.add(x)
	steps.y.add(y)
}

func (p *position) encodeZ(e *encoder, record []byte, number, returns uint32) {
	height, z := p.height(number, returns), int32(le.Uint32(record[8:]))
	e.correction(&p.z, 32, p.zContext(returns), z-*height)
	*height = z
}

func differs16(last, record []byte, at int) bool {
	return le.Uint16(last[at:]) != le.Uint16(record[at:])
}

func (p *pointV2) encode(e *encoder, last, record []byte) {
	_, _ = last[legacyPointBytes-1], record[legacyPointBytes-1]
	number, returns, kind := legacyReturn(record)
	differs := func(at int) uint32 { return oneIf(last[at] != record[at]) }
	intensity := le.Uint16(record[intensityAt:])
	changed := differs(returnsAt)<<5 | oneIf(intensity != p.intensities[kind])<<4 | differs(legacyClassAt)<<3 |
		differs(legacyAngleAt)<<2 | differs(userDataAt)<<1 | oneIf(differs16(last, record, legacySourceAt))
	e.symbol(&p.changes, 64, changed)
	if changed&32 != 0 {
		e.byte(&p.returns[last[returnsAt]], record[returnsAt])
	}
	if changed&16 != 0 {
		e.correction16(&p.intensity, min(kind, 3), p.intensities[kind], record[intensityAt:])
		p.intensities[kind] = intensity
	}
	if changed&8 != 0 {
		e.byte(&p.classes[last[legacyClassAt]], record[legacyClassAt])
	}
	if changed&4 != 0 {
		e.byte(p.angleModel(record), record[legacyAngleAt]-last[legacyAngleAt])
	}
	if changed&2 != 0 {
		e.byte(&p.usersData[last[userDataAt]], record[userDataAt])
	}
	if changed&1 != 0 {
		e.correction16(&p.source, 0, le.Uint16(last[legacySourceAt:]), record[legacySourceAt:])
	}
	p.position.encodeXY(e, last, record, kind, oneIf(returns == 1))
	p.position.encodeZ(e, record, number, returns)
}

// changedBytes has a bit for each byte that differs.
func changedBytes(last, fields []byte) (changed uint32) {
	for i, value := range fields {
		changed |= oneIf(value != last[i]) << i
	}
	return changed
}

func (c *colorV2) encode(e *encoder, last, color []byte) {
	changed := changedBytes(last, color[:colorBytes])
	if level := le.Uint16(color); level != le.Uint16(color[green:]) || level != le.Uint16(color[blue:]) {
		changed |= notGrey
	}
	e.symbol(&c.changes, 128, changed)
	for half := range 2 {
		if changed>>(red+half)&1 != 0 {
			e.byte(&c.bytes[red+half], color[red+half]-last[red+half])
		}
	}
	for half := 0; half < 2 && changed&notGrey != 0; half++ {
		step, lastGreen := int(color[red+half])-int(last[red+half]), int(last[green+half])
		if changed>>(green+half)&1 != 0 {
			e.byte(&c.bytes[green+half], color[green+half]-clampByte(lastGreen+step))
		}
		if changed>>(blue+half)&1 != 0 {
			step = (step + int(color[green+half]) - lastGreen) / 2
			e.byte(&c.bytes[blue+half], color[blue+half]-clampByte(int(last[blue+half])+step))
		}
	}
}

func (n *infrared) encode(e *encoder, last, field []byte) {
	changed := changedBytes(last, field[:2])
	e.symbol(&n.changes, 4, changed)
	for half := range 2 {
		if changed>>half&1 != 0 {
			e.byte(&n.bytes[half], field[half]-last[half])
		}
	}
}

// encode leaves out each byte that has no encoder.
func (x *extraV2) encode(encoders []*encoder, last, fields []byte) {
	for i, e := range encoders {
		if e != nil {
			e.byte(&x.bytes[i], fields[i]-last[i])
		}
	}
}

func (t *timeV2) encode(e *encoder, last, field []byte) {
	t.clocks[t.current].time = int64(le.Uint64(last))
	time := int64(le.Uint64(field))
	for other := range uint32(len(t.clocks)) {
		c := &t.clocks[(t.current+other)%4]
		if step := time - c.time; step == int64(int32(step)) {
			if other > 0 {
				t.encodeChange(e, other)
				t.current = (t.current + other) % 4
			}
			t.encodeStep(e, c, int32(step))
			return
		}
	}
	t.encodeChange(e, 0)
	e.correction(&t.steps, 32, newClockContext, int32(time>>32)-int32(t.clocks[t.current].time>>32))
	e.raw(32, uint32(time))
	t.startClock(time)
}

// encodeChange tells how many clocks further on the right one is, or with 0 that it is a new one.
func (t *timeV2) encodeChange(e *encoder, other uint32) {
	if t.clocks[t.current].step == 0 {
		e.symbol(&t.resting, t.restingSymbols(), t.unchanged+1+other)
	} else {
		e.symbol(&t.multiples, t.runningSymbols(), multipleSymbols+t.unchanged+other)
	}
}

func (t *timeV2) encodeStep(e *encoder, c *clock, step int32) {
	switch isUnchanged := step == 0 && t.unchanged > 0; {
	case c.step == 0 && isUnchanged:
		e.symbol(&t.resting, t.restingSymbols(), 0)
	case c.step == 0:
		e.symbol(&t.resting, t.restingSymbols(), t.unchanged)
		e.correction(&t.steps, 32, 0, step)
		*c = clock{time: c.time + int64(step), step: step}
	case isUnchanged:
		e.symbol(&t.multiples, t.runningSymbols(), multipleSymbols)
	default:
		symbol := c.nearestMultiple(step)
		prediction, context := c.predict(symbol)
		e.symbol(&t.multiples, t.runningSymbols(), symbol)
		e.correction(&t.steps, 32, context, step-prediction)
		c.take(symbol, step)
	}
}

// nearestMultiple returns the symbol that predicts a step best.
func (c *clock) nearestMultiple(step int32) uint32 {
	ratio := float64(step) / float64(c.step)
	if ratio > -0.5 {
		return uint32(min(ratio+0.5, largestMultiple))
	}
	return largestMultiple + uint32(min(0.5-ratio, -smallestMultiple))
}
