package nn

import "fmt"

// A kind is what runs must have in common to share a pack. All else, such as eta, may differ from lane to lane.
type kind struct {
	source Source
	// sizes is the room for each set. A run with fewer rows is padded.
	sizes [3]int
	// net describes the form.
	net     string
	members int
	gated   bool

	loss        Loss
	method      *method
	epoch       Epoch
	batch       int
	decays      bool // the weights
	etaDecays   bool
	scheduled   bool
	scaledRates bool
	averages    bool
	// direct says that an update just adds −eta × one example's gradient to the weights.
	direct bool

	monitored      Set
	watch          watch
	watchesLoss    bool
	tracksProgress bool
}

// A watch says after which epochs the monitored error is needed.
type watch int

const (
	never watch = iota
	atChecks
	always
)

func kindOf(c *Config, source Source, sizes [3]int) kind {
	uses := c.Optimizer.Uses
	k := kind{
		source: source, sizes: sizes, net: fmt.Sprint(c.Hidden, c.Activation, "/", c.Output, c.Shortcuts), members: c.members(), gated: c.hasGates(),
		loss: c.Loss, method: c.Optimizer.method(), epoch: Pass, batch: sizes[Training],
		decays:      uses("weight_decay") && c.WeightDecay != 0,
		etaDecays:   uses("eta_decay") && c.EtaDecay != 1,
		scheduled:   uses("schedule") && c.Schedule == LinearSchedule,
		scaledRates: uses("rates") && c.Rates == ScaledRates,
		averages:    uses("averaging") && c.Averaging > 0,
		monitored:   c.Monitor, watchesLoss: c.Watch == WatchLoss && c.Loss == CrossEntropy, tracksProgress: c.MinProgress > 0,
	}
	if rule := k.method.rule; rule != nil {
		k.epoch, k.batch = c.Epoch, min(c.Batch, sizes[Training])
		isPlain := rule.isPlain != nil && rule.isPlain(c)
		k.direct = k.batch == 1 && isPlain && !k.gated && !k.scaledRates
	}
	if c.Threshold > 0 || c.keepsBest() && !c.usesStrips() {
		k.watch = always
	} else if c.usesStrips() {
		k.watch = atChecks
	}
	return k
}

// epochExamples is the number of examples that one epoch takes from so many training rows.
func (k *kind) epochExamples(rows int) int {
	if k.epoch == Sample {
		return min(k.batch, rows)
	}
	return rows
}

// mayStepOnOne reports whether the rule has a step for the factors of these updates.
func (k *kind) mayStepOnOne() bool {
	isOneOfMany := k.batch == 1 && k.sizes[Training] > 1 // so that each lane has an example of its own
	changesGradient := k.gated || k.scaledRates || k.decays
	return k.method.rule.stepOnOne != nil && isOneOfMany && !k.direct && !changesGradient
}

// arrays is the number of arrays like the weights that an update of a gradient method goes through.
func (k *kind) arrays() int {
	n := 2 + k.method.rule.arrays
	for _, needsOne := range []bool{k.gated, k.averages, k.scaledRates, k.decays} {
		if needsOne {
			n++
		}
	}
	return n
}

// A group is the runs of one kind.
type group struct {
	kind   kind
	engine *engine
	form   *form
	shape  Shape
	work   float64 // a guess at the time of one epoch of one net

	// These are the largest among the group's tasks.
	epochs, population int
	// passes is how often one staged copy of the examples would be gone through, and repaysStaging says
	// whether a large one is worth its memory.
	passes        float64
	repaysStaging bool

	// fixed holds the examples of a fixed source.
	fixed sharedRows

	// The queue's lock guards these.
	fresh   []share // runs that have not begun
	members []*run  // the rest of an ensemble that has
	resting []*run  // runs that left a pack
	waiting int     // the number of nets in all three
	singles int     // packs of one lane at work
}

// newGroup returns one that is yet to admit its first task.
func newGroup(e *engine, k kind, c *Config, s Shape) *group {
	return &group{kind: k, engine: e, form: c.form(s), shape: s}
}

// admit makes the group's estimates allow for some runs of one more task.
func (g *group) admit(c *Config, runs int) {
	if g.kind.method.rule == nil {
		g.population = max(g.population, c.Population)
	}
	g.epochs = max(g.epochs, c.MaxEpochs)
	g.countPasses(c, runs)
	g.work = g.epochTime(1) * float64(max(1, g.population))
}

// A share is some runs of one task.
type share struct {
	task int
	runs []int
}
