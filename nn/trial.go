package nn

import (
	"slices"
	"time"
)

// A trial decides whether a crew makes the updates, by timing a few with it and a few without.
// Cores that share no cache, or that other programs use too, can make a crew slower than one core.
// That may change, so the trial is repeated now and then.
type trial struct {
	updates     int
	began       time.Time
	with, alone [trialLength - 1]time.Duration
}

const (
	// trialLength is the number of updates that are made in each way. The first only fills the caches.
	trialLength = 4
	trialPeriod = 256
)

// usesCrew is called before each update.
func (t *trial) usesCrew() bool {
	update := t.updates % trialPeriod
	t.updates++
	t.began = time.Now()
	if update < 2*trialLength {
		return update >= trialLength
	}
	// A crew takes more of the machine, so it must gain more than a little.
	return median(t.with) < median(t.alone)*7/8
}

// record is called after each update.
func (t *trial) record() {
	switch update := (t.updates - 1) % trialPeriod; {
	case update%trialLength == 0:
	case update < trialLength:
		t.alone[update-1] = time.Since(t.began)
	case update < 2*trialLength:
		t.with[update-trialLength-1] = time.Since(t.began)
	}
}

// median ignores the one update that an interrupt, or a helper's waking, has held up.
func median(times [trialLength - 1]time.Duration) time.Duration {
	slices.Sort(times[:])
	return times[len(times)/2]
}
