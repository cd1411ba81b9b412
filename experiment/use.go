package experiment

import (
	"slices"

	"runexp/experiment/model"
	"runexp/experiment/record"
	"runexp/internal/data/split"
	"runexp/nn"
)

// firstMember is the number under which the journal keeps member 0 of a design's model for use. No run has it.
const firstMember = record.MaxRuns

// A forUse is a design that is trained once more, on all the rows that it may have. Each member is a
// run of its own, since each stops on other rows.
type forUse struct {
	entry  *entry
	source *split.Source
	// diverged has the members that were trained and gave no net.
	diverged map[int]bool
}

func members(c *nn.Config) int { return max(1, c.Members) }

// validates reports whether training or the decision looks at a validation set.
func validates(en *entry) bool {
	c := &en.planned.Config
	return c.Watches() && c.Monitor == nn.Validation || en.planned.Decision.Recall > 0
}

// runIsModel reports whether a design's runs already use all the rows that a model could, and all
// the same ones. Then the best of them is the model.
func (l *ledger) runIsModel(en *entry) bool {
	d := &l.e.Designs[en.designs[0]]
	needsItsValidationRows := members(&en.planned.Config) == 1 && validates(en)
	return en.planned.Splitter.Fixed() && (!d.Has(nn.Validation) || d.Split.Whole || needsItsValidationRows)
}

func (l *ledger) forUse(en *entry) (*forUse, error) {
	if en.forUse != nil {
		return en.forUse, nil
	}
	d := en.planned
	divider, err := d.Splitter.ForUse(members(&d.Config), validates(en))
	if err != nil {
		return nil, err
	}
	source, err := split.NewCommonSource(&d.Data.Schema, d.Data.Rows, divider, d.Coding)
	if err != nil {
		return nil, err
	}
	en.forUse = &forUse{en, source, map[int]bool{}}
	return en.forUse, nil
}

func (u *forUse) id(member int) netID { return netID{u.entry.key, firstMember + member} }

// memberJobs returns the job that trains the members that are missing from an entry's model for use, if any are.
func (l *ledger) memberJobs(en *entry) ([]job, error) {
	if l.runIsModel(en) || l.isLate() {
		return nil, nil
	}
	u, err := l.forUse(en)
	if err != nil {
		return nil, err
	}
	task := nn.Task{Config: en.planned.Config, Source: u.source, Seed: l.e.Seed}
	task.Config.Members = 1
	for member := range members(&en.planned.Config) {
		if l.nets.journalled[u.id(member)] == nil && !u.diverged[member] {
			task.Runs = append(task.Runs, member)
		}
	}
	if task.Runs == nil {
		return nil, nil
	}
	return []job{{task, func(r *nn.Result, net func() *nn.Net) error {
		if r.Status == nn.Diverged {
			u.diverged[r.Run] = true
			return nil
		}
		return l.saveNet(u.id(r.Run), weightsOf(net()))
	}}}, nil
}

// survivors lists the members of an entry's model for use that have a net.
func (l *ledger) survivors(en *entry) (survivors []int) {
	for member := range members(&en.planned.Config) {
		if en.forUse != nil && !l.isLate() && l.nets.journalled[en.forUse.id(member)] != nil {
			survivors = append(survivors, member)
		}
	}
	return survivors
}

// join makes the model for use from its surviving members, and notes its size in chosen. A recall
// is fitted on each member's scores for its own validation rows.
func (l *ledger) join(u *forUse, chosen *record.Chosen) (*model.Model, error) {
	d, survivors := u.entry.planned, l.survivors(u.entry)
	var all weights
	var parts []*model.Model
	var sets [][3][]int32
	for _, member := range survivors {
		rows, scaling := u.source.Draw(l.e.Seed, member)
		w := l.nets.journalled[u.id(member)]
		part, err := model.New(d.Data.Schema, scaling, w.net(&d.Config, u.source.Shape()))
		if err != nil {
			return nil, err
		}
		all, parts, sets = append(all, w...), append(parts, part), append(sets, rows)
	}
	m, err := model.New(d.Data.Schema, parts[0].Scaling(), all.net(&d.Config, u.source.Shape()))
	if err != nil {
		return nil, err
	}
	used := slices.Concat(sets[0][nn.Training], sets[0][nn.Validation])
	chosen.Run, chosen.Rows, chosen.Members = record.ForUse, len(used), len(survivors)
	return m.WithDecision(fitDecision(d, used, func(set nn.Set) (rows []int32, scores []float64) {
		for i, part := range parts {
			rows, scores = append(rows, sets[i][set]...), append(scores, predictRows(part, d.Data, sets[i][set])...)
		}
		return rows, scores
	}))
}
