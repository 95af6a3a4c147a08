package web

import "sync/atomic"

// counted is something on a device, which is freed when its last holder releases it.
type counted[T any] struct {
	value   T
	holders atomic.Int32
	free    func()
}

// newCounted makes the caller the first holder.
func newCounted[T any](value T, free func()) *counted[T] {
	c := &counted[T]{value: value, free: free}
	return c.hold()
}

// hold may be called only while another holder is sure to stay.
func (c *counted[T]) hold() *counted[T] {
	c.holders.Add(1)
	return c
}

func (c *counted[T]) release() {
	if c.holders.Add(-1) == 0 {
		c.free()
	}
}
