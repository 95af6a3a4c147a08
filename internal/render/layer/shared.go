package layer

import (
	"sync"
	"sync/atomic"
)

// shared counts the holders of a value, and closes it after the last. A nil one holds nothing.
type shared[T interface{ Close() }] struct {
	value   T
	holders atomic.Int32
}

// share returns value with one holder.
func share[T interface{ Close() }](value T) *shared[T] {
	s := &shared[T]{value: value}
	s.holders.Store(1)
	return s
}

// hold adds a holder. It returns nil if the last one has already let go.
func (s *shared[T]) hold() *shared[T] {
	for s != nil {
		if n := s.holders.Load(); n == 0 {
			break
		} else if s.holders.CompareAndSwap(n, n+1) {
			return s
		}
	}
	return nil
}

func (s *shared[T]) release() {
	if s != nil && s.holders.Add(-1) == 0 {
		s.value.Close()
	}
}

// lazy is a value that is made when it is first needed. If that fails or is cancelled, the next caller tries again.
type lazy[T any] struct {
	mutex sync.Mutex
	value T
	made  bool
}

func (l *lazy[T]) get(create func() (T, error)) (T, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if !l.made {
		value, err := create()
		if err != nil {
			return l.value, err
		}
		l.value, l.made = value, true
	}
	return l.value, nil
}
