package nn

import (
	"sync"
	"weak"
)

// rooms passes the memory of staged examples on, from a pack or an ensemble that has ended to the next.
// New memory can take longer to map than to fill. The collector is free to take a room that waits.
type rooms struct {
	mutex sync.Mutex
	spare []weak.Pointer[[]float32]
}

// take returns room for n floats, which may hold earlier examples.
func (r *rooms) take(n int) []float32 {
	for room := r.pop(); room != nil; room = r.pop() {
		fits := n <= cap(room) && cap(room) <= 2*n
		if fits {
			return room[:n]
		}
	}
	return aligned(n)
}

// pop returns the latest room that is still there, or nil.
func (r *rooms) pop() []float32 {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for len(r.spare) > 0 {
		room := r.spare[len(r.spare)-1].Value()
		r.spare = r.spare[:len(r.spare)-1]
		if room != nil {
			return *room
		}
	}
	return nil
}

func (r *rooms) give(room []float32) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.spare = append(r.spare, weak.Make(&room))
}
