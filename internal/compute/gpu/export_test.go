package gpu

// Drain gives up all idle memory and undoes a failed allocation, so that the next job allocates as a first one does.
// Compiled kernels stay.
func (d *Device) Drain() {
	d.turn <- struct{}{}
	defer d.endTurn()
	d.freed.recycle()
	d.shed()
	d.pool.starved = false
	d.pool.budget.Store(sharedBudget)
}
