package laz

// clock follows a run of GPS times, as the integers that have their bits.
type clock struct {
	time     int64
	step     int32
	outliers int
}

// jump takes a step far from the usual one, which the fourth in a row replaces.
func (c *clock) jump(step int32) {
	c.time += int64(step)
	if c.outliers++; c.outliers > 3 {
		c.step, c.outliers = step, 0
	}
}

type timeModels struct {
	*decoder
	// resting is used while a clock has no step, and multiples once it has one.
	resting, multiples model
	steps              corrector
}

func (t *timeModels) stepNear(prediction int32, context uint32) int32 {
	return prediction + t.correction(&t.steps, 32, context)
}

// timeV1 is version 1 of the GPS time.
type timeV1 struct {
	timeModels
	clock
}

func (t *timeV1) next(field []byte) {
	const largest, whole = 509, 510
	t.time = int64(le.Uint64(field))
	if t.step == 0 {
		switch t.symbol(&t.resting, 3) {
		case 1:
			t.step = t.stepNear(0, 0)
			t.time += int64(t.step)
		case 2:
			t.time = int64(t.raw64())
		}
	} else {
		switch multiple := int32(t.symbol(&t.multiples, 512)); {
		case multiple == 0:
			t.jump(t.stepNear(t.step/4, 2))
		case multiple == 1:
			t.step, t.outliers = t.stepNear(t.step, 1), 0
			t.time += int64(t.step)
		case multiple < largest:
			t.time += int64(t.stepNear(multiple*t.step, 3+oneIf(multiple >= 10)+oneIf(multiple >= 50)))
		case multiple == largest:
			t.jump(t.stepNear(multiple*t.step, 5))
		case multiple == whole:
			t.time = int64(t.raw64())
		}
	}
	le.PutUint64(field, uint64(t.time))
}

// timeV2 is the GPS time from version 2 on. It follows four clocks, for flight lines that are interleaved.
type timeV2 struct {
	timeModels
	clocks          [4]clock
	current, newest uint32
	// unchanged is the number of symbols that say so: 1, or 0 in layers, where the point says it.
	unchanged uint32
}

func (t *timeV2) next(field []byte) {
	t.clocks[t.current].time = int64(le.Uint64(field))
	for range t.clocks {
		other := t.advance(&t.clocks[t.current])
		if other == 0 {
			le.PutUint64(field, uint64(t.clocks[t.current].time))
			return
		}
		t.current = (t.current + other) % 4
	}
	t.err = errDamaged
}

// advance decodes a time, or returns how many clocks further on the right one is.
func (t *timeV2) advance(c *clock) uint32 {
	const largest, smallest, multiples = 500, -10, 511
	if c.step == 0 {
		symbol := t.symbol(&t.resting, 5+t.unchanged)
		if symbol > t.unchanged {
			return t.change(symbol - t.unchanged - 1)
		}
		if symbol == t.unchanged {
			c.step, c.outliers = t.stepNear(0, 0), 0
			c.time += int64(c.step)
		}
		return 0
	}
	switch symbol := t.symbol(&t.multiples, multiples+t.unchanged+4); {
	case symbol == 1:
		c.time, c.outliers = c.time+int64(t.stepNear(c.step, 1)), 0
	case symbol == 0:
		c.jump(t.stepNear(0, 7))
	case symbol < largest:
		c.time += int64(t.stepNear(int32(symbol)*c.step, 2+oneIf(symbol >= 10)))
	case symbol == largest:
		c.jump(t.stepNear(largest*c.step, 4))
	case symbol < largest-smallest:
		c.time += int64(t.stepNear((largest-int32(symbol))*c.step, 5))
	case symbol == largest-smallest:
		c.jump(t.stepNear(smallest*c.step, 6))
	case symbol >= multiples+t.unchanged:
		return t.change(symbol - multiples - t.unchanged)
	}
	return 0
}

// change starts a new clock in place of the oldest if other is 0.
func (t *timeV2) change(other uint32) uint32 {
	if other == 0 {
		high := t.stepNear(int32(t.clocks[t.current].time>>32), 8)
		t.newest = (t.newest + 1) % 4
		t.current = t.newest
		t.clocks[t.current] = clock{time: int64(high)<<32 | int64(t.raw(32))}
	}
	return other
}
