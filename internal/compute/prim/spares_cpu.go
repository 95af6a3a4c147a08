package prim

import "sync"

// Spares lends scratch values to the cores of one job. A sync.Pool would keep them for two collections after it.
type Spares[T any] struct {
	mutex sync.Mutex
	free  []*T
}

// With lends work a value that is zero, or as an earlier call left it.
func (s *Spares[T]) With(work func(*T)) {
	var spare *T
	s.mutex.Lock()
	if last := len(s.free) - 1; last >= 0 {
		spare, s.free = s.free[last], s.free[:last]
	}
	s.mutex.Unlock()
	if spare == nil {
		spare = new(T)
	}
	work(spare)
	s.mutex.Lock()
	s.free = append(s.free, spare)
	s.mutex.Unlock()
}
