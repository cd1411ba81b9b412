package memory

import (
	"math"
	"runtime/debug"
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

func TestLimitIsWithinTheMachine(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64))
	machine, err := memlimit.FromSystem()
	if err != nil {
		t.Skip(err)
	}
	TuneCollector()
	if got := debug.SetMemoryLimit(-1); got <= 0 || uint64(got) >= machine {
		t.Errorf("the limit is %d bytes, on a machine with %d", got, machine)
	}
}
