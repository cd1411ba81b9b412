package nn

import (
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"runexp/internal/kernel"
)

func drawRules(t *rapid.T, c *Config) {
	c.MaxEpochs = one(t, "max_epochs", 12, 2)
	c.Threshold, c.Patience = one(t, "threshold", 0, 0.15), one(t, "patience", 0, 2)
	c.GeneralizationLoss, c.MinProgress = one(t, "generalization_loss", nil, new(1.0)), one(t, "min_progress", 0, 30.0)
}

// unpadded is a source that knows each run's rows beforehand, and whose shape is so large that none is padded to it.
type unpadded struct {
	*toy
	seed uint64
}

func (u unpadded) Rows(run int) [3]int { return u.Problem(u.seed, run).Rows }

func (u unpadded) Shape() Shape {
	s := u.shape
	s.Rows[Training] *= 2
	return s
}

// The reference trains each run alone and without padding, and one of them on the Go twins. The other side varies all that must not matter.
func TestSameBitsEverywhere(t *testing.T) {
	sets := kernel.Available()
	for _, optimizers := range [][]Optimizer{{SGD}, {Adam, RPROP}, {PSO, GA}} {
		rapid.Check(t, func(t *rapid.T) {
			s := drawShape(t, 9, 1, 37, 300)
			c, source := drawConfig(t, s, optimizers...), newToy(s, true)
			drawRules(t, &c)
			c.Members, c.Watch = one(t, "members", 1, 1, 2), one(t, "watch", WatchError, WatchLoss)
			if s.Rows[Training] > 100 {
				c.Hidden, c.MaxEpochs = c.Hidden[:min(1, len(c.Hidden))], min(c.MaxEpochs, 6)
			}
			task := Task{Config: c, Source: source, Seed: 5, Runs: upTo(one(t, "runs", 3, 20, 41, 70)), Traces: one(t, "traces", 0, 100)}
			// The neighbour shares the pack, and overflows unless it has no eta.
			neighbour := task
			neighbour.Config.Eta, neighbour.Config.MaxEpochs, neighbour.Runs = one(t, "wild eta", 1e38, 1e300), 3, upTo(4)

			e := roomy(one(t, "kernels", sets[:max(1, len(sets)-1)]...))
			if !rapid.Bool().Draw(t, "staged") {
				e.packStagingFloats, e.runStagingFloats = 0, 0
			}
			e.forcedLanes = one(t, "lanes", 0, 1, 16, 32, 64)
			got := outcomes(t, e, one(t, "workers", 1, 3), neighbour, task)[1]

			plain := fastest()
			plain.forcedLanes = 1
			task.Source = unpadded{source, task.Seed}
			want := outcomes(t, plain, 1, task)[0]
			task.Runs = []int{rapid.IntRange(0, len(task.Runs)-1).Draw(t, "run")}
			maps.Copy(want, outcomes(t, roomy(sets[len(sets)-1]), 1, task)[0])
			for run := range len(want) {
				if got[run].text() != want[run].text() {
					t.Fatalf("got\n%s\nwant\n%s", got[run].text(), want[run].text())
				}
			}
		})
	}
}

// The training rows fit one tile, whose gradient reads them in the window that the validation rows pass through too.
func TestAWindowServesEachSetAnew(t *testing.T) {
	c := Default(RPROP, Pass, false)
	c.Gates, c.MaxEpochs, c.Patience = true, 5, 5
	task := Task{Config: c, Source: newToy(Shape{Inputs: 70, Outputs: 2, Rows: [3]int{20, 20, 0}}, false), Runs: upTo(1)}
	windowed := fastest()
	windowed.packStagingFloats, windowed.runStagingFloats = 0, 0
	got, want := outcomes(t, windowed, 1, task)[0][0], outcomes(t, fastest(), 1, task)[0][0]
	if got.text() != want.text() {
		t.Errorf("got\n%s\nwant\n%s", got.text(), want.text())
	}
}

// A single row is never shuffled, so a tile would seem to hold it still.
func TestOneRowIsLearntInEveryEpoch(t *testing.T) {
	c := Default(SGD, Pass, false)
	c.Hidden, c.MaxEpochs, c.Patience = []int{3}, 5, 0
	task := Task{Config: c, Source: newToy(Shape{Inputs: 2, Outputs: 2, Rows: [3]int{1, 0, 0}}, false), Runs: upTo(1)}
	single, pack := fastest(), fastest()
	single.forcedLanes, pack.forcedLanes = 1, 16
	got, want := outcomes(t, single, 1, task)[0][0], outcomes(t, pack, 1, task)[0][0]
	if got.text() != want.text() {
		t.Errorf("got\n%s\nwant\n%s", got.text(), want.text())
	}
}

// Runs of very unequal length make packs shrink and split.
func TestStragglersKeepTheirBits(t *testing.T) {
	source := newToy(Shape{Inputs: 3, Outputs: 2, Classify: true, Rows: [3]int{30, 10, 10}}, true)
	for _, optimizer := range []Optimizer{SGD, Adam, RPROP} {
		var tasks []Task
		for _, epochs := range []int{3, 150, 20, 1, 60} {
			c := Default(optimizer, Pass, true)
			c.Hidden, c.Batch, c.Momentum, c.EtaDecay, c.MaxEpochs, c.Patience = []int{4}, 2, 0.5, 0.99, epochs, 1000
			c.Gates, c.Schedule, c.Averaging, c.Members = true, LinearSchedule, 2, 2
			tasks = append(tasks, Task{Config: c, Source: source, Runs: upTo(2 + 40/epochs), Traces: 1})
		}
		still := fastest()
		still.forcedLanes = 1
		want := outcomes(t, still, 1, tasks...)
		for i, runs := range outcomes(t, fastest(), 4, tasks...) {
			for run, got := range runs {
				if got.text() != want[i][run].text() {
					t.Fatalf("%s: run %d of task %d changed", optimizer, run, i)
				}
			}
		}
	}
}

// Two workers split thirty short runs between two packs, and share a few wide ones run by run.
func TestWorkersShareTheRuns(t *testing.T) {
	e := roomy(&kernel.Set{Width: 16})
	source := newToy(Shape{Inputs: 8, Outputs: 2, Classify: true, Rows: [3]int{600, 100, 100}}, false)
	for _, c := range []struct{ hidden, runs, each int }{{16, 30, 15}, {1000, 3, 1}} {
		config := Default(Adam, Pass, true)
		config.Hidden = []int{c.hidden}
		q := newQueue(&e, []Task{{Config: config, Source: source, Runs: upTo(c.runs)}}, 2, false)
		for worker := range 2 {
			if _, _, runs := q.claim(); len(runs) < c.each || len(runs) > c.each+1 {
				t.Errorf("worker %d took %d of %d runs with %d hidden units", worker, len(runs), c.runs, c.hidden)
			}
		}
	}
}

// expectedEnd applies the manual's rules to the trace of a run that had none.
func expectedEnd(c Config, trace []Errors) (status Status, epochs, best int) {
	monitored := func(epoch int) float64 { return trace[epoch].Regression[c.Monitor] }
	prechelt := c.GeneralizationLoss != nil || c.MinProgress > 0
	for epochs = 1; ; epochs++ {
		converged := monitored(epochs) < c.Threshold
		checked := !prechelt || epochs%5 == 0 || epochs == c.MaxEpochs || converged
		if best == 0 && checked || !prechelt && c.Patience == 0 || checked && monitored(epochs) < monitored(best) {
			best = epochs
		}
		stop := checked && c.Patience > 0 && epochs-best >= c.Patience
		if prechelt && epochs%5 == 0 {
			sum, least := 0.0, math.Inf(1)
			for _, e := range trace[epochs-4 : epochs+1] {
				sum, least = sum+e.Regression[Training], min(least, e.Regression[Training])
			}
			stop = stop || c.MinProgress > 0 && 1000*(sum/5/least-1) < c.MinProgress ||
				c.GeneralizationLoss != nil && 100*(monitored(epochs)/monitored(best)-1) > *c.GeneralizationLoss
		}
		switch {
		case converged:
			return Converged, epochs, best
		case stop:
			return Stopped, epochs, best
		case epochs == c.MaxEpochs:
			return Capped, epochs, best
		}
	}
}

func TestStoppingRules(t *testing.T) {
	seen := map[Status]int{}
	rapid.Check(t, func(t *rapid.T) {
		s := drawShape(t, 9, 21)
		s.Classify = true
		c := drawConfig(t, s, SGD, Adam, RPROP, GA)
		c.MaxEpochs, c.Schedule = 43, ConstantSchedule
		free := Task{Config: c, Source: newToy(s, false), Runs: upTo(6), Traces: 6}
		ruled := free
		drawRules(t, &ruled.Config)
		ruled.Config.MaxEpochs, ruled.Traces = one(t, "cap", 43, 3, 20), 0
		all := outcomes(t, fastest(), 2, free, ruled)
		for run, got := range all[1] {
			if all[0][run].Status == Diverged {
				continue
			}
			trace := all[0][run].Trace
			status, epochs, best := expectedEnd(ruled.Config, trace)
			if got.Status != status || got.Epochs != epochs || got.BestEpoch != best {
				t.Fatalf("%v after %d epochs with the best at %d; want %v, %d, %d", got.Status, got.Epochs, got.BestEpoch, status, epochs, best)
			}
			if got.Regression[Training] != trace[best].Regression[Training] || got.ScaledValidation != trace[best].Regression[Validation] {
				t.Fatalf("the errors %v are not those of epoch %d, %v", got.Errors, best, trace[best])
			}
			seen[status]++
		}
	})
	if len(seen) != 3 {
		t.Errorf("the cases did not end in all three ways: %v", seen)
	}
}

func TestThresholdIsInTheTargetsUnits(t *testing.T) {
	c := Default(Adam, Pass, false)
	c.Hidden, c.Patience, c.Threshold = []int{8}, 0, 0.05
	source := newToy(Shape{Inputs: 3, Outputs: 3, Rows: [3]int{80, 40, 0}}, false)
	got := outcomes(t, fastest(), 1, Task{Config: c, Source: source, Runs: []int{0}, Traces: 1})[0][0]
	before, last := got.Trace[got.Epochs-1].Regression[Validation], got.Regression[Validation]
	if got.Status != Converged || before < 0.05 || last >= 0.05 || got.ScaledValidation > last/2 {
		t.Errorf("%v as the error fell from %v to %v (%v scaled)", got.Status, before, last, got.ScaledValidation)
	}
}

func TestOverflowDiverges(t *testing.T) {
	for _, patience := range []int{0, 10} {
		c := Default(SGD, Pass, false)
		c.Hidden, c.Eta, c.Patience = []int{5}, 1e6, patience
		source := newToy(Shape{Inputs: 3, Outputs: 2, Rows: [3]int{40, 10, 10}}, false)
		for _, got := range outcomes(t, fastest(), 1, Task{Config: c, Source: source, Runs: upTo(20), Traces: 1})[0] {
			if got.Status != Diverged || got.Epochs > 3 || !math.IsNaN(got.Regression[Test]) {
				t.Fatalf("with patience %d: %+v", patience, got.Result)
			}
		}
	}
}

// An eta beyond float32 spoils even the padding of its lane, which the lane's next run must not inherit.
func TestOverflowLeavesNothingBehind(t *testing.T) {
	source := newToy(Shape{Inputs: 3, Outputs: 8, Rows: [3]int{10, 5, 0}}, false)
	for _, optimizer := range []Optimizer{SGD, Adam} {
		for _, lanes := range []int{1, 16, 32} {
			c, e := Default(optimizer, Pass, false), fastest()
			c.Hidden, c.WeightDecay, c.MaxEpochs, e.forcedLanes = []int{128}, 0.1, 2, lanes
			wild := c
			wild.Eta = 1e300
			all := outcomes(t, e, 1, Task{Config: wild, Source: source, Runs: upTo(lanes)}, Task{Config: c, Source: source, Runs: upTo(lanes)})
			for run := range lanes {
				if all[0][run].Status != Diverged || all[1][run].Status != Capped {
					t.Fatalf("%s in %d lanes: the wild run is %v, and the next %v", optimizer, lanes, all[0][run].Status, all[1][run].Status)
				}
			}
		}
	}
}

func TestPredictorGivesTheBitsOfTraining(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := drawShape(t, 1, 17, 150)
		s.Classify = true
		source := newToy(s, false)
		task := Task{Config: drawConfig(t, s, Adam), Source: source, Runs: []int{0}}
		task.Config.Members = one(t, "members", 1, 3)
		task.Examine = func(f *Finished) any { return f.Outputs(Training, nil) }
		got := outcomes(t, fastest(), 1, task)[0][0]
		p, err := NewPredictor(got.net)
		if err != nil {
			t.Fatal(err)
		}
		rows := s.Rows[Training]
		picks, x, targets, y := make([]int32, rows), make([]float32, rows*s.Inputs), make([]float32, rows*s.Outputs), make([]float32, rows*s.Outputs)
		for i := range picks {
			picks[i] = int32(i)
		}
		source.Problem(0, 0).Fill(Training, picks, x, targets)
		p.Predict(x, y)
		if !slices.Equal(y, got.Examined.([]float32)) {
			t.Fatalf("the outputs are %v, and in training %v", y, got.Examined)
		}
		squares, single := 0.0, make([]float32, s.Outputs)
		for i := range y {
			squares += math.Pow(float64(y[i]-targets[i]), 2)
		}
		if want := got.Regression[Training]; !near(squares/float64(len(y)), want, 1e-5) {
			t.Fatalf("the error is %v, and in training %v", squares/float64(len(y)), want)
		}
		for row := range rows {
			if p.Predict(x[row*s.Inputs:][:s.Inputs], single); !slices.Equal(single, y[row*s.Outputs:][:s.Outputs]) {
				t.Fatalf("row %d alone gives other outputs", row)
			}
		}
	})
}

func TestTrainStops(t *testing.T) {
	endless := Default(SGD, Pass, true)
	endless.MaxEpochs, endless.Patience = math.MaxInt32, 0
	brief := endless
	brief.MaxEpochs = 1
	source := newToy(Shape{Inputs: 2, Outputs: 2, Classify: true, Rows: [3]int{20, 0, 0}}, false)
	tasks := []Task{{Config: brief, Source: source, Runs: upTo(1)}, {Config: endless, Source: source, Runs: upTo(40)}}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := Train(ctx, tasks, Options{Workers: 3, Done: func(task int, _ *Result, _ func() *Net) error {
		if cancel(); task != 0 {
			t.Error("an interrupted run was reported")
		}
		return nil
	}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling, got %v", err)
	}

	full := errors.New("the disk is full")
	if err := Train(t.Context(), tasks, Options{Workers: 3, Done: func(int, *Result, func() *Net) error { return full }}); !errors.Is(err, full) {
		t.Errorf("after a failed Done, got %v", err)
	}
}

func TestShareGrowsBeforeAnyRunEnds(t *testing.T) {
	c := Default(SGD, Pass, true)
	c.MaxEpochs, c.Patience = math.MaxInt32, 0
	source := newToy(Shape{Inputs: 2, Outputs: 2, Classify: true, Rows: [3]int{20, 0, 0}}, false)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var last float64
	err := Train(ctx, []Task{{Config: c, Source: source, Runs: upTo(20)}}, Options{Share: func(share float64) {
		if last = share; share > 0 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || !(0 < last && last < 0.5) {
		t.Errorf("ended with %v at a share of %v", err, last)
	}
}

func TestCheckNamesTheParameter(t *testing.T) {
	for want, change := range map[string]func(*Config, *Shape){
		"output":     func(c *Config, s *Shape) { c.Output, s.Classify = Softmax, false },
		"loss":       func(c *Config, _ *Shape) { c.Output = Linear },
		"threshold":  func(_ *Config, s *Shape) { s.Rows[Validation] = 0 },
		"min_weight": func(c *Config, _ *Shape) { c.MinWeight = new(5.0) },
		"hidden":     func(c *Config, _ *Shape) { c.Hidden = []int{10_000, 10_000} },
		"members":    func(c *Config, _ *Shape) { c.Members = -1 },
		"schedule":   func(c *Config, _ *Shape) { c.Schedule = "cosine" },
		"optimizer":  func(c *Config, _ *Shape) { c.Optimizer = "lbfgs" },
		"batch":      func(c *Config, _ *Shape) { c.Batch = 0 },
	} {
		c, s := Default("", "", true), Shape{Inputs: 2, Outputs: 2, Classify: true, Rows: [3]int{5, 5, 5}}
		if err := c.Check(s); err != nil {
			t.Fatal(err)
		}
		change(&c, &s)
		if err, ok := errors.AsType[*ConfigError](c.Check(s)); !ok || err.Parameters[0] != want {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}
