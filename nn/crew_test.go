package nn

import (
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestCrewDoesEachPartOnce(t *testing.T) {
	c := newCrew(3)
	defer c.dismiss()
	var done [3]atomic.Int32
	for job := range int32(300) {
		c.do(func(part int) { done[part].Add(1) })
		for part := range done {
			if got := done[part].Load(); got != job+1 {
				t.Fatalf("after %d jobs, part %d was done %d times", job+1, part, got)
			}
		}
	}
}

func TestCrewsKeepTheBits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawShape(t, 37, 100, 700, gradientBlock+300)
		s.Rows[Validation] = one(t, "validation", 20, 600)
		c := drawConfig(t, s, SGD, Adam, RPROP)
		c.Gates = one(t, "only scoring is shared", false, false, true)
		c.Batch, c.MaxEpochs, c.Patience = one(t, "batch", All, 33, 530), 2, 2
		if s.Rows[Training] > 100 {
			c.Batch = max(c.Batch, 530)
		}
		task := Task{Config: c, Source: newToy(s, true), Runs: []int{one(t, "run", 0, 3)}, Traces: 1}
		e := fastest()
		e.forcedLanes, e.forcedParts = 1, one(t, "parts", 2, 3)
		got, want := outcomes(t, e, 3, task)[0][task.Runs[0]], outcomes(t, e, 1, task)[0][task.Runs[0]]
		if got.text() != want.text() {
			t.Fatalf("got\n%s\nwant\n%s", got.text(), want.text())
		}
	})
}

func TestALargeRunBorrowsIdleCores(t *testing.T) {
	source := newToy(Shape{Inputs: 50, Outputs: 2, Rows: [3]int{1000, 20, 20}}, false)
	for hidden, want := range map[int]int{3: 0, 1000: 1} {
		c := Default(Adam, Pass, false)
		c.Hidden, c.Batch = []int{hidden}, 200
		q := newQueue(new(fastest()), []Task{{Config: c, Source: source, Runs: upTo(1)}}, 2, false)
		g, lanes, _ := q.claim()
		if got := q.lend(g, g.mostParts(lanes)-1); got != want {
			t.Errorf("a run with %d hidden units borrows %d cores, want %d", hidden, got, want)
		}
	}
}

func TestTrialTakesTheFasterWay(t *testing.T) {
	for with, want := range map[time.Duration]bool{60: true, 95: false, 150: false} {
		trial := trial{updates: 2 * trialLength, alone: [3]time.Duration{100, 100, 900}, with: [3]time.Duration{900, with, with}}
		if trial.usesCrew() != want {
			t.Errorf("a crew that takes %d%% of the time: want %v", with, want)
		}
	}
}
