package experiment

import (
	"slices"

	"runexp/experiment/record"
	"runexp/internal/store/journal"
	"runexp/nn"
)

const (
	// netBudget limits the weights that are kept in memory in case their design is chosen. It holds the
	// largest net. A net that does not fit is trained again if it is needed.
	netBudget = nn.MaxWeights
	// fittedBudget limits the bytes of what is kept beside them. What does not fit is found again.
	fittedBudget = 64 << 20
)

// A netStore keeps the weights that may yet be needed: those of the designs that are still in
// training, and of the best finished design on each data set.
type netStore struct {
	kept             map[*entry]map[int]*keptRun // by run
	room, fittedRoom int
	// best gives the best run so far of each entry whose best run would be the model.
	best map[*entry]int
	// leader gives the best finished design by data set.
	leader map[int]int
	// journalled holds the weights that the journal has, and saved says which this process put there.
	journalled map[netID]weights
	saved      map[netID]bool
}

// A netID names a run in the journal.
type netID struct {
	key journal.Key
	run int
}

// weights are the layers of a run's nets, one member after another.
type weights [][]float32

func weightsOf(n *nn.Net) weights { return slices.Concat(n.Members()...) }

func (w weights) count() (n int) {
	for _, layer := range w {
		n += len(layer)
	}
	return n
}

// net undoes weightsOf, for a net that was trained so on data of some shape.
func (w weights) net(c *nn.Config, s nn.Shape) *nn.Net {
	members := slices.Collect(slices.Chunk([][]float32(w), len(c.Hidden)+1))
	return &nn.Net{
		Inputs: s.Inputs, Hidden: c.Hidden, Outputs: s.Outputs, Activation: c.Activation, Output: c.Output, Shortcuts: c.Shortcuts,
		Layers: members[0], Others: members[1:],
	}
}

func newNetStore() netStore {
	return netStore{map[*entry]map[int]*keptRun{}, netBudget, fittedBudget, map[*entry]int{}, map[int]int{}, map[netID]weights{}, map[netID]bool{}}
}

// A keptRun is a run's weights with what it has fitted, if there was room for that.
type keptRun struct {
	weights weights
	fitted  *fitted
}

func (s *netStore) keep(en *entry, result *nn.Result, net func() *nn.Net) {
	r := &keptRun{weights: weightsOf(net())}
	if r.weights.count() > s.room {
		return
	}
	f := result.Examined.(*examined).fitted
	if f.bytes() <= s.fittedRoom {
		f.test = slices.Clone(f.test) // It shares its memory with the other sets.
		r.fitted = &f
	}
	if s.kept[en] == nil {
		s.kept[en] = map[int]*keptRun{}
	}
	s.kept[en][result.Run] = r
	s.room, s.fittedRoom = s.room-r.weights.count(), s.fittedRoom-r.fitted.bytes()
}

func (s *netStore) drop(en *entry) {
	for _, r := range s.kept[en] {
		s.room, s.fittedRoom = s.room+r.weights.count(), s.fittedRoom+r.fitted.bytes()
	}
	delete(s.kept, en)
}

// restart drops the nets of the entries that have left the plan, and lets the others compete anew.
func (s *netStore) restart() {
	for en := range s.kept {
		if en.designs == nil {
			s.drop(en)
		}
	}
	clear(s.leader)
}

// offerNet keeps the net of a run that has just been trained, if it would be needed were its design chosen.
func (l *ledger) offerNet(en *entry, r *nn.Result, net func() *nn.Net) {
	switch {
	case r.Status == nn.Diverged:
	case l.runIsModel(en):
		l.offerBest(en, r, net)
	case r.Run < l.shownRuns(en):
		l.nets.keep(en, r, net)
	}
	en.left--
	if en.left == 0 && !l.searching() {
		l.compete(en)
	}
}

func (l *ledger) offerBest(en *entry, r *nn.Result, net func() *nn.Net) {
	run := r.Run
	if best, known := l.nets.best[en]; known {
		order := en.judge.Standing(en.results[run : run+1]...).Compare(en.judge.Standing(en.results[best : best+1]...))
		if order > 0 || order == 0 && run > best {
			return
		}
	}
	l.nets.drop(en)
	l.nets.best[en] = run
	l.nets.keep(en, r, net)
}

// compete sets a finished entry's designs against the leaders, and drops the nets of the losers.
func (l *ledger) compete(en *entry) {
	rivals := []*entry{en}
	for _, design := range en.designs {
		data := l.e.Designs[design].Data
		if leader, ok := l.nets.leader[data]; ok {
			rivals = append(rivals, l.byDesign[leader])
			pair := [2]int{min(leader, design), max(leader, design)}
			duel := record.Experiment{Data: l.e.Data, Designs: []record.Design{l.e.Designs[pair[0]], l.e.Designs[pair[1]]}}
			winner, _ := duel.Choose(data)
			design = pair[winner]
		}
		l.nets.leader[data] = design
	}
	for _, rival := range rivals {
		if !l.leads(rival) {
			l.nets.drop(rival)
		}
	}
}

func (l *ledger) leads(en *entry) bool {
	return slices.ContainsFunc(en.designs, func(design int) bool { return l.nets.leader[l.e.Designs[design].Data] == design })
}

// enterNet takes a net from the journal, if it is one of the plan's.
func (l *ledger) enterNet(key journal.Key, run int, layers [][]float32) error {
	id := netID{key, run}
	wanted := l.shard.whole() && l.byKey[key] != nil && l.nets.journalled[id] == nil
	if wanted {
		l.nets.journalled[id] = layers
	}
	return nil
}

// saveNet puts a net in the journal.
func (l *ledger) saveNet(id netID, w weights) error {
	l.nets.journalled[id], l.nets.saved[id] = w, true
	if err := l.openJournal(); err != nil || l.writer == nil {
		return err
	}
	return l.writer.AppendNet(id.key, id.run, w)
}
