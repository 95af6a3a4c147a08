package gpu

// Drain gives up all idle memory and undoes a failed allocation, so that the next job allocates as a first one does.
// Compiled kernels stay.
func (d *Device) Drain() {
	d.turn <- struct{}{}
	defer d.endTurn()
	d.freed.recycle()
	d.trim(0)
	d.dropGroups()
	for _, r := range []*ring{&d.upload, &d.download} {
		for i, s := range r.slots {
			if r.slots[i] = (slot{}); s.block != nil {
				d.releaseBlock(s.block)
			}
		}
	}
	d.pool.starved = false
	d.pool.budget.Store(sharedBudget)
}
