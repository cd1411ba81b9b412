package nn

import (
	"runtime"
	"sync/atomic"

	"runexp/internal/fault"
	"runexp/internal/kernel"
)

// An engine is what all groups of one call of [Train] have in common.
type engine struct {
	kernels *kernel.Set
	cpus    int // that can compute at once, however many workers there are
	// memory is the most bytes for all packs together. One pack may always train.
	memory int64
	// These are the most floats in which a pack, and a single run, may stage whole sets of examples.
	packStagingFloats, runStagingFloats int
	// forcedLanes, if not 0, is the size of every pack that can have lanes. Tests set it.
	forcedLanes int
	// forcedParts, if not 0, is the size of every crew for which there are cores. Tests set it.
	forcedParts int

	// traced counts the epochs in the traces of the runs under way.
	traced     *atomic.Int64
	mostTraced int64

	rooms  *rooms
	halted func() bool
}

func newEngine(k *kernel.Set, o Options) *engine {
	e := &engine{kernels: k, cpus: runtime.GOMAXPROCS(0)}
	e.setBudget(spareMemory(o.Memory), o.Workers)
	return e
}

// countTraced adds to the epochs that traces hold, and fails if they are too many.
func (e *engine) countTraced(epochs int) error {
	if e.traced.Add(int64(epochs)) > e.mostTraced {
		return fault.Input("the traces of the runs in training have passed %d epochs, which is the limit for this memory; lower max_epochs, or traces (0 keeps none)", e.mostTraced)
	}
	return nil
}
