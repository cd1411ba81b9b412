package experiment

import (
	"slices"
	"strconv"

	"runexp/experiment/record"
	"runexp/experiment/spec"
	"runexp/internal/data/split"
	"runexp/internal/fault"
	"runexp/internal/search"
	"runexp/internal/store/journal"
	"runexp/nn"
)

// MaxTracedEpochs limits the epochs of all traces together, which take 48 bytes of memory each.
const MaxTracedEpochs = 50_000_000

// A ledger holds the finished runs of a plan, or of one shard of it, and knows which runs are due.
type ledger struct {
	// plan gives way to another when a search has found its finalists, or when the time has run out.
	plan    *spec.Plan
	shard   Shard
	options Options
	// e is the plan's experiment. Unless it searches, its designs' Results are those of the entries.
	e       *record.Experiment
	metrics []record.Metric
	scorers map[*split.Splitter]*scorer
	// entries are those of the plan, and byKey also has those of an earlier one.
	entries []*entry
	byKey   map[journal.Key]*entry
	// byDesign gives the entry of each design that is trained.
	byDesign []*entry
	// firstOnSplit gives a design for each of e.Trivial.
	firstOnSplit []int
	// schedule is nil where all runs are due at once.
	schedule *schedule
	// span bounds the numbers of the runs that may be needed.
	span int
	// wanted counts the runs that are due and belong to the shard, and found the finished ones.
	wanted, found int
	tracedEpochs  int
	writer        *journal.Writer // nil until it is needed
	nets          netStore
	progress      progress
	clock         *clock // nil without a deadline
}

// An entry holds the runs of the designs that have one key. They train alike, so they train once.
type entry struct {
	key     journal.Key
	designs []int
	planned *spec.PlannedDesign
	scorer  *scorer
	judge   record.Judge
	forUse  *forUse // nil until it is needed
	// due lists the runs that are wanted now, and first is the place of due[0] among those of all entries.
	due   []int
	first int
	// results holds run r at index r, and is nil until a run is due or found. A missing run has no status.
	results []record.Run
	// unpooled holds the scores of the first runs, until they are pooled.
	unpooled []*scores
	// left counts the runs that are still in training.
	left  int
	sofar runningTotal
	// epochTimes remembers [nn.Cost] by the number of runs that train together.
	epochTimes map[int]float64
}

func newLedger(plan *spec.Plan, shard Shard, o Options) *ledger {
	l := &ledger{
		shard: shard, options: o, metrics: plan.Experiment.Metrics(), scorers: map[*split.Splitter]*scorer{},
		byKey: map[journal.Key]*entry{}, span: plan.Experiment.Runs, nets: newNetStore(), clock: newClock(o),
	}
	if plan.Search != nil {
		l.schedule, l.span = newSchedule(plan), max(l.span, search.Splits)
	}
	l.adopt(plan)
	return l
}

// adopt makes a plan the ledger's, and keeps the runs that it has. Unless the plan searches, all of its runs are due.
func (l *ledger) adopt(plan *spec.Plan) {
	for _, en := range l.entries {
		en.designs, en.due = nil, nil
	}
	e := plan.Experiment
	e.Designs, e.Data = slices.Clone(e.Designs), slices.Clone(e.Data)
	l.plan, l.e, l.entries, l.byDesign = plan, &e, nil, make([]*entry, len(e.Designs))
	for i := range plan.Designs {
		s := l.scorerOf(i)
		if e.Designs[i].Outside {
			continue
		}
		en := l.entryOf(&plan.Designs[i])
		if en.designs == nil {
			en.planned, en.scorer, en.judge = &plan.Designs[i], s, e.Judge(i)
			l.entries = append(l.entries, en)
		}
		en.designs, l.byDesign[i] = append(en.designs, i), en
	}
	l.nets.restart()
	if l.searching() {
		return
	}
	l.firstOnSplit = listTrivial(plan, &e)
	all := make([]int, e.Runs)
	for run := range all {
		all[run] = run
	}
	for _, en := range l.entries {
		en.due = all
		l.makeRoom(en)
		for _, design := range en.designs {
			e.Designs[design].Results = en.results[:e.Runs]
		}
	}
	l.count()
}

func (l *ledger) entryOf(d *spec.PlannedDesign) *entry {
	key := journal.NewKey(d.Key, strconv.FormatUint(l.e.Seed, 10), strconv.Itoa(nn.Numerics))
	if l.byKey[key] == nil {
		l.byKey[key] = &entry{key: key}
	}
	return l.byKey[key]
}

func (l *ledger) makeRoom(en *entry) {
	if en.results == nil {
		en.results = make([]record.Run, l.span)
		clear(en.results) // New memory that is read before it is written gets mapped twice.
	}
}

// searching reports whether the finalists are yet to be found.
func (l *ledger) searching() bool { return l.plan.Search != nil }

// mayChange reports whether the plan may yet give way to another, or has done so.
func (l *ledger) mayChange() bool { return l.schedule != nil || l.clock != nil }

// scorerOf returns the scorer of a design's runs. After newLedger it changes nothing.
func (l *ledger) scorerOf(design int) *scorer {
	d := &l.plan.Designs[design]
	if l.scorers[d.Splitter] == nil {
		l.scorers[d.Splitter] = newScorer(d.Data, &l.e.Data[l.e.Designs[design].Data], d.Splitter, l.metrics)
	}
	return l.scorers[d.Splitter]
}

// count gives the runs that are due their places, and counts those of the shard.
func (l *ledger) count() {
	places, missing := 0, 0
	for _, en := range l.entries {
		en.first, places = places, places+len(en.due)
		for i := range en.due {
			if l.lacks(en, i) {
				missing++
			}
		}
	}
	l.wanted = l.shard.size(places)
	l.found = l.wanted - missing
}

func (en *entry) has(run int) bool { return run < len(en.results) && en.results[run].Status != 0 }

// lacks reports whether the i-th of an entry's due runs is the shard's, and is not finished.
func (l *ledger) lacks(en *entry, i int) bool { return l.shard.has(en.first+i) && !en.has(en.due[i]) }

func (l *ledger) missing(en *entry) (runs []int) {
	for i, run := range en.due {
		if l.lacks(en, i) {
			runs = append(runs, run)
		}
	}
	return runs
}

// takes reports whether a run in a journal may be needed. A shard of a search needs those of all shards.
func (l *ledger) takes(en *entry, run int) bool {
	mayBeDue := 0 <= run && run < l.span && (l.searching() || l.shard.has(en.first+run))
	return mayBeDue && !en.has(run)
}

// add enters a run that the ledger does not have.
func (l *ledger) add(en *entry, r *record.Run, blocks []*record.Blocks) error {
	l.makeRoom(en)
	result := &en.results[r.Run]
	*result = *r
	en.sofar.add(en.judge, result)
	if len(r.Trace) == 0 || !l.shard.whole() { // A shard's traces are needed in the journal only.
		result.Trace = nil
	}
	if r.Run < blockRuns && l.shard.whole() {
		l.addBlocks(en, r.Run, &scores{r.Figures, blocks})
	}
	l.tracedEpochs += len(result.Trace)
	if l.tracedEpochs > MaxTracedEpochs {
		return fault.Input("the traces have passed the limit of %d epochs in all; lower traces (0 keeps none), and the runs so far will be reused", MaxTracedEpochs)
	}
	return nil
}

// addBlocks pools an entry's blocks as soon as it is known to have all of them, to free their memory.
func (l *ledger) addBlocks(en *entry, run int, s *scores) {
	if en.unpooled == nil {
		en.unpooled = make([]*scores, min(l.span, blockRuns))
	}
	en.unpooled[run] = s
	if !l.mayChange() && !slices.Contains(en.unpooled, nil) {
		l.pool(en)
	}
}

// pool gives an entry's designs their blocks, unless they have them.
func (l *ledger) pool(en *entry) {
	if en.unpooled == nil {
		return
	}
	for _, design := range en.designs {
		d := &l.e.Designs[design]
		d.Blocks = en.scorer.pool(l.e.Data[d.Data].Main(), en.unpooled[:min(l.e.Runs, blockRuns)])
	}
	en.unpooled = nil
}

// record returns the finished experiment, in which no two designs share their results.
func (l *ledger) record() *record.Experiment {
	for _, en := range l.entries {
		l.pool(en)
		for _, design := range en.designs[1:] {
			l.e.Designs[design].Results = slices.Clone(en.results[:l.e.Runs])
		}
	}
	return l.e
}
