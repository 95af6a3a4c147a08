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

// A running clock's first symbols are the multiples of its step from 0 up to the largest, and then from -1 down to the smallest.
const (
	largestMultiple, smallestMultiple = 500, -10
	multipleSymbols                   = largestMultiple - smallestMultiple + 1
	newClockContext                   = 8
)

func (t *timeV2) restingSymbols() uint32 { return 1 + t.unchanged + 4 }
func (t *timeV2) runningSymbols() uint32 { return multipleSymbols + t.unchanged + 4 }

// predict returns the step that a multiple's symbol stands for, and the context of its correction.
func (c *clock) predict(symbol uint32) (step int32, context uint32) {
	switch {
	case symbol == 1:
		return c.step, 1
	case symbol == 0:
		return 0, 7
	case symbol <= largestMultiple:
		return int32(symbol) * c.step, 2 + oneIf(symbol >= 10) + oneIf(symbol == largestMultiple)
	}
	return (largestMultiple - int32(symbol)) * c.step, 5 + oneIf(symbol == multipleSymbols-1)
}

// take advances by the step that came with a multiple's symbol.
func (c *clock) take(symbol uint32, step int32) {
	switch symbol {
	case 1:
		c.time, c.outliers = c.time+int64(step), 0
	case 0, largestMultiple, multipleSymbols - 1:
		c.jump(step)
	default:
		c.time += int64(step)
	}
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
	if c.step == 0 {
		symbol := t.symbol(&t.resting, t.restingSymbols())
		if symbol > t.unchanged {
			return t.change(symbol - t.unchanged - 1)
		}
		if symbol == t.unchanged {
			c.step, c.outliers = t.stepNear(0, 0), 0
			c.time += int64(c.step)
		}
		return 0
	}
	switch symbol := t.symbol(&t.multiples, t.runningSymbols()); {
	case symbol < multipleSymbols:
		c.take(symbol, t.stepNear(c.predict(symbol)))
	case symbol >= multipleSymbols+t.unchanged:
		return t.change(symbol - multipleSymbols - t.unchanged)
	}
	return 0
}

// change starts a new clock in place of the oldest if other is 0.
func (t *timeV2) change(other uint32) uint32 {
	if other == 0 {
		high := t.stepNear(int32(t.clocks[t.current].time>>32), newClockContext)
		t.startClock(int64(high)<<32 | int64(t.raw(32)))
	}
	return other
}

func (t *timeV2) startClock(time int64) {
	t.newest = (t.newest + 1) % 4
	t.current = t.newest
	t.clocks[t.current] = clock{time: time}
}
