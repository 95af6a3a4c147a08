package shader

// mostSteps bounds the work for one item, in tokens that are passed. That is some thousand rounds of a short loop.
const mostSteps = 1 << 18

// mostCounter keeps a loop's counter far from where it would wrap around.
const mostCounter = 1 << 29

const loopAdvice = "write it as for (var k = 0; k < 100; k++), with constants, and leave early with break"

// checkLoops is Program.CheckBounded. It goes by the text alone, and so refuses whatever it does not understand.
func (o *outline) checkLoops() error {
	known := map[*declaration]int{}
	for _, d := range o.declarations {
		if _, err := o.stepsOf(d, known); err != nil {
			return err
		}
	}
	return nil
}

func (o *outline) stepsOf(d *declaration, known map[*declaration]int) (steps int, err error) {
	if d == nil || !o.t.is(d.keyword, "fn") {
		return 0, nil
	}
	if steps, isKnown := known[d]; isKnown {
		return steps, nil
	}
	known[d] = 0
	known[d], err = o.steps(o.t[d.last].partner, d.last, known)
	return known[d], err
}

// steps takes every branch of a range.
func (o *outline) steps(from, to int, known map[*declaration]int) (total int, err error) {
	t := o.t
	for at := from; at < to; at++ {
		start, steps := at, 0
		switch t[at].text {
		case "loop", "while":
			return 0, o.errorf(at, "this loop has no fixed bound; %s", loopAdvice)
		case "for":
			rounds, end, err := o.rounds(at)
			if err != nil {
				return 0, err
			}
			if steps, err = o.steps(at+1, end, known); err != nil {
				return 0, err
			}
			steps, at = steps*max(1, rounds), end
		default:
			if steps, err = o.stepsOf(o.byName[o.target[at]], known); err != nil {
				return 0, err
			}
		}
		if total += 1 + steps; total > mostSteps {
			return 0, o.errorf(start, "with the loops and calls in it and before it, this is too much work for one point; use fewer rounds")
		}
	}
	return total, nil
}

// rounds returns how often a for loop runs at most, and its last token.
func (o *outline) rounds(loop int) (rounds, end int, err error) {
	t, unbounded := o.t, o.errorf(loop, "this loop has no fixed bound; %s", loopAdvice)
	if !t.is(loop+1, "(") || !t.is(loop+2, "var") || !t.is(t.next(loop+1), "{") {
		return 0, 0, unbounded
	}
	closing, counter := t[loop+1].partner, loop+3
	condition := t.find(counter, closing, ";") + 1
	update := t.find(condition, closing, ";") + 1
	if update >= closing || o.target[condition] != counter || o.target[update] != counter || t.find(condition, update, "||") < update {
		return 0, 0, unbounded
	}
	end = t[closing+1].partner
	for at := condition; at < end; at++ {
		if o.target[at] != counter || at == update {
			continue
		}
		if first, after := t.reference(at); t.is(after, assignments...) || t.isAddressOf(first-1) {
			return 0, 0, o.errorf(at, "this may change the counter %s, so its loop has no fixed bound; use a copy", t[at].text)
		}
	}
	isUp := t.is(condition+1, "<", "<=")
	start, step := o.initial(counter), o.stepOf(update, closing)
	limit := o.limitOf(condition+2, t.find(condition, update-1, "&&"), isUp)
	if start == nil || step == nil || limit == nil || !t.is(condition+1, "<", "<=", ">", ">=") {
		return 0, 0, unbounded
	}
	span, stride := limit.value-start.value, step.value
	if !isUp {
		span, stride = -span, -stride
	}
	if t.is(condition+1, "<=", ">=") {
		span++
	}
	if stride <= 0 || stride > mostCounter || limit.value > mostCounter || limit.value < -mostCounter {
		return 0, 0, unbounded
	}
	count := (max(0, span) + stride - 1) / stride
	if start.isUnsigned && start.value+count*step.value < 0 {
		return 0, 0, o.errorf(loop, "%s is unsigned and would pass below 0, so this loop never ends; count with an i32", t[counter].text)
	}
	return int(count), end, nil
}

// stepOf returns what the update of a for loop adds to its counter, or nil.
func (o *outline) stepOf(update, end int) *constant {
	switch t, operator := o.t, o.t[update+1].text; {
	case t.is(update+1, "++", "--") && end == update+2:
		return combine(operator[:1], &constant{}, &constant{value: 1})
	case t.is(update+1, "+=", "-="):
		return combine(operator[:1], &constant{}, as("i32", o.evaluate(update+2, end)))
	case operator == "=" && end == update+5 && o.target[update+2] == o.target[update] && t.is(update+3, "+", "-"):
		return combine(t[update+3].text, &constant{}, as("i32", o.evaluate(update+4, end)))
	}
	return nil
}

// limitOf also takes min(n, CONSTANT) for a loop that counts up.
func (o *outline) limitOf(from, to int, isUp bool) *constant {
	if !isUp || !o.isBuiltIn(from, "min") || !o.t.is(from+1, "(") || o.t.next(from+1) != to {
		return o.evaluate(from, to)
	}
	comma := o.t.find(from+2, to-1, ",")
	if limit := o.evaluate(from+2, comma); limit != nil {
		return limit
	}
	return o.evaluate(comma+1, to-1)
}
