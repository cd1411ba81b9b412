package nn

import (
	"context"
	"fmt"
	"math/rand/v2"

	"pgregory.net/rapid"

	"runexp/internal/kernel"
	"runexp/internal/testenv"
)

func init() { testenv.SeedProperties() }

// toy is a source of made-up examples. Unless it is fixed, each run has its own. If it is uneven,
// odd runs may have one more for training, as under folds, and most have fewer than they may, as under groups.
type toy struct {
	shape  Shape
	uneven bool
	fixed  *Problem
}

func newToy(s Shape, uneven bool) *toy {
	t := &toy{shape: s, uneven: uneven && !s.Fixed && s.Rows[Training] > 1}
	if s.Fixed {
		t.fixed = t.Problem(0, 0)
	}
	return t
}

func (t *toy) Shape() Shape { return t.shape }

func (t *toy) Rows(run int) [3]int {
	rows := t.shape.Rows
	if t.uneven && run%2 == 0 {
		rows[Training]--
	}
	return rows
}

// Problem makes targets in [0, 1] that depend on the inputs, so that there is something to learn.
func (t *toy) Problem(seed uint64, run int) *Problem {
	if t.fixed != nil {
		return t.fixed
	}
	s, r, p := t.shape, rand.New(rand.NewPCG(seed, uint64(run))), &Problem{Rows: t.Rows(run)}
	for set := range p.Rows {
		if t.uneven {
			p.Rows[set] -= p.Rows[set] * ((run + set) % 4) / 5
		}
	}
	var x, y [3][]float32
	for set, rows := range p.Rows {
		x[set], y[set] = make([]float32, rows*s.Inputs), make([]float32, rows*s.Outputs)
		for row := range rows {
			in, out := x[set][row*s.Inputs:][:s.Inputs], y[set][row*s.Outputs:][:s.Outputs]
			for i := range in {
				in[i] = float32(r.IntN(2001)-1000) / 1024
			}
			if s.Classify {
				out[int((in[0]+1)/2*float32(s.Outputs))] = 1
				continue
			}
			for j := range out {
				out[j] = in[j%s.Inputs] * in[0] / 2
				out[j] += 0.5
			}
		}
	}
	if !s.Classify {
		for j := range s.Outputs {
			p.TargetUnits = append(p.TargetUnits, float64(1+j))
		}
	}
	p.Fill = func(set Set, rows []int32, inputs, targets []float32) {
		for i, row := range rows {
			copy(inputs[i*s.Inputs:][:s.Inputs], x[set][int(row)*s.Inputs:])
			copy(targets[i*s.Outputs:][:s.Outputs], y[set][int(row)*s.Outputs:])
		}
	}
	return p
}

type outcome struct {
	Result
	net *Net
}

// text writes every number exactly, and NaN as equal to itself.
func (o outcome) text() string {
	figures := fmt.Sprintf("{Run:%d Status:%v Epochs:%d BestEpoch:%d Errors:%+v ScaledValidation:%v Trace:%+v}",
		o.Run, o.Status, o.Epochs, o.BestEpoch, o.Errors, o.ScaledValidation, o.Trace)
	if o.Status == Diverged {
		return figures
	}
	for _, layers := range o.net.Members() {
		figures += fmt.Sprintf(" %v", layers)
	}
	return figures
}

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func fastest() engine { return roomy(kernel.Available()[0]) }

func roomy(k *kernel.Set) engine {
	e := engine{kernels: k, cpus: 2}
	e.setBudget(1<<30, 2)
	return e
}

// outcomes trains the tasks, and returns each one's outcomes by run.
func outcomes(t fataler, e engine, workers int, tasks ...Task) []map[int]outcome {
	t.Helper()
	all := make([]map[int]outcome, len(tasks))
	for i := range all {
		all[i] = map[int]outcome{}
	}
	err := train(context.Background(), &e, tasks, Options{Workers: workers, Done: func(task int, r *Result, net func() *Net) error {
		if _, twice := all[task][r.Run]; twice {
			return fmt.Errorf("run %d ended twice", r.Run)
		}
		all[task][r.Run] = outcome{*r, net()}
		return nil
	}})
	if err != nil {
		t.Fatalf("%v", err)
	}
	for i, task := range tasks {
		if len(all[i]) != len(task.Runs) {
			t.Fatalf("%d of %d runs ended", len(all[i]), len(task.Runs))
		}
	}
	return all
}

func upTo(n int) []int {
	runs := make([]int, n)
	for i := range runs {
		runs[i] = i
	}
	return runs
}

func one[T any](t *rapid.T, label string, values ...T) T {
	return rapid.SampledFrom(values).Draw(t, label)
}

func drawShape(t *rapid.T, training ...int) Shape {
	s := Shape{
		Inputs: one(t, "inputs", 1, 2, 5, 19, 52), Outputs: one(t, "outputs", 2, 3, 4, 5), Classify: rapid.Bool().Draw(t, "classify"),
		Rows:  [3]int{one(t, "training", training...), one(t, "validation", 7, 1, 20), one(t, "test", 5, 0)},
		Fixed: rapid.Bool().Draw(t, "fixed"),
	}
	s.Dormant = s.Inputs / one(t, "inputs for each dormant one", 2, 100)
	return s
}

// drawConfig draws from every option, with no stopping rule.
func drawConfig(t *rapid.T, s Shape, optimizers ...Optimizer) Config {
	c := Config{
		Hidden:     rapid.SliceOfN(rapid.SampledFrom([]int{3, 1, 4, 8, 7, 18, 33}), 0, 3).Draw(t, "hidden"),
		Activation: one(t, "activation", Activations()...), Output: one(t, "output", Outputs()...),
		Loss: one(t, "loss", Squared, CrossEntropy), Shortcuts: rapid.Bool().Draw(t, "shortcuts"),
		MaxWeight: one(t, "max_weight", nil, new(0.4)), MinWeight: one(t, "min_weight", nil, new(-0.1)),
		Optimizer: one(t, "optimizer", optimizers...), Eta: one(t, "eta", 0.01, 0.03), EtaDecay: one(t, "eta_decay", 1, 0.8),
		Momentum: one(t, "momentum", 0, 0.6), WeightDecay: one(t, "weight_decay", 0, 0.3),
		Batch: one(t, "batch", 4, 1, 17, All), Population: 5, Epoch: one(t, "epoch", Pass, Sample),
		MaxEpochs: 3, Monitor: one(t, "monitor", Validation, Training),
		Gates: rapid.Bool().Draw(t, "gates"), WeightGain: one(t, "weight_gain", 1, 1.7), Rates: one(t, "rates", EqualRates, ScaledRates),
		Schedule: one(t, "schedule", ConstantSchedule, LinearSchedule), Averaging: one(t, "averaging", 0, 1.5),
	}
	if c.Output == Softmax && !s.Classify {
		c.Output = Linear
	}
	if c.Output == Linear || c.Output == Softsign {
		c.Loss = Squared
	}
	return c
}
