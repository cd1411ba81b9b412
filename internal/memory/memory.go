// Package memory finds out how much memory the process may use.
package memory

import (
	"math"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Allowed returns the least of the machine's memory, the cgroup's and the address space, in bytes.
var Allowed = sync.OnceValue(func() int64 {
	least := min(addressSpace(), math.MaxInt64)
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := source(); err == nil && limit > 0 {
			least = min(least, limit)
		}
	}
	return int64(least)
})

// The garbage collector runs when the heap has grown by gcPercent. A large table holds no pointers,
// so collecting early is cheap and keeps the peak low. The ballast, which is never touched and so
// takes no memory, spares a short experiment many collections of a tiny heap.
const (
	gcPercent    = 50
	ballastBytes = 32 << 20
	// firstPercent puts the first collection off until the heap has 16 MB, so that none delays the start.
	firstPercent = 400
)

var ballast atomic.Pointer[[ballastBytes]byte]

// TuneCollector suits the garbage collector to a command that runs once. It works harder as the heap nears
// what is allowed, unless GOMEMLIMIT asks for less.
func TuneCollector() {
	debug.SetGCPercent(firstPercent)
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), Allowed()/10*9))
	afterFirst := func(*[]byte) {
		ballast.Store(new([ballastBytes]byte))
		debug.SetGCPercent(gcPercent)
	}
	runtime.AddCleanup(new([]byte), afterFirst, nil)
}
