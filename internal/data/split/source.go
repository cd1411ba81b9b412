package split

import (
	"sync"

	"runexp/internal/data/coding"
	file "runexp/internal/data/table"
	"runexp/nn"
)

// A Divider gives each run its sets, as a [Splitter] does.
type Divider interface {
	Sets(seed uint64, run int) [3][]int32
	Rows(run int) [3]int
	Largest() [3]int
	Fixed() bool
}

// A Source is an [nn.Source] on one data set.
type Source struct {
	schema  *coding.Schema
	rows    *coding.Rows
	divider Divider
	options coding.Options
	layout  *coding.Layout
	shape   nn.Shape

	fixedProblem func() *nn.Problem
	fillers      sync.Pool // of *filler
	// common is nil unless one scaling serves all runs.
	common *commonScaling
}

// A commonScaling is fitted when it is first needed, and again if the seed changes.
type commonScaling struct {
	mutex   sync.Mutex
	seed    uint64
	scaling *coding.Scaling
}

// NewSource checks that the rows can be coded so. Errors are [*nn.ConfigError].
func NewSource(schema *coding.Schema, rows *coding.Rows, divider Divider, o coding.Options) (*Source, error) {
	s := &Source{schema: schema, rows: rows, divider: divider, options: o}
	return s, s.prepare()
}

// NewCommonSource is like [NewSource], but one scaling serves every run. It is fitted on the training
// and validation rows of run 0 together, so the runs' nets can be the members of one model.
func NewCommonSource(schema *coding.Schema, rows *coding.Rows, divider Divider, o coding.Options) (*Source, error) {
	s := &Source{schema: schema, rows: rows, divider: divider, options: o, common: new(commonScaling)}
	return s, s.prepare()
}

// layoutSeed draws the rows that decide the net's width, which so is the same for every seed.
const layoutSeed = 1

func (s *Source) prepare() error {
	if err := s.checkTargets(); err != nil {
		return err
	}
	s.layout = coding.NewLayout(s.schema, s.rows, func() []int32 { return s.learnedFrom(layoutSeed) }, s.options)
	if width := s.layout.Width(); s.layout.Bins() > 0 && width > file.MaxColumns {
		return refuse([]string{"bins"}, "with their bins, the columns make %d inputs, and the limit is %d; use fewer bins", width, file.MaxColumns)
	}
	s.shape = nn.Shape{
		Inputs: s.layout.Width(), Dormant: s.layout.Bins(), Outputs: s.schema.Outputs(), Classify: s.schema.Classify(),
		Rows: s.divider.Largest(), Fixed: s.divider.Fixed(),
	}
	s.fixedProblem = sync.OnceValue(func() *nn.Problem { return s.problem(0, 0) })
	return nil
}

// learnedFrom returns the training and validation rows of run 0, in the order of the file.
func (s *Source) learnedFrom(seed uint64) []int32 {
	sets := s.divider.Sets(seed, 0)
	isIn := make([]bool, s.rows.Len)
	for _, set := range sets[:nn.Test] {
		for _, row := range set {
			isIn[row] = true
		}
	}
	rows := make([]int32, 0, len(sets[nn.Training])+len(sets[nn.Validation]))
	for row, in := range isIn {
		if in {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// Shape returns what all runs have in common.
func (s *Source) Shape() nn.Shape { return s.shape }

// Rows returns the size of each set in a run.
func (s *Source) Rows(run int) [3]int { return s.divider.Rows(run) }

// Draw returns a run's rows and the scaling fitted on its training rows. The caller must not change them.
func (s *Source) Draw(seed uint64, run int) (rows [3][]int32, scaling *coding.Scaling) {
	rows = s.divider.Sets(seed, run)
	if s.common != nil {
		return rows, s.fitCommon(seed)
	}
	return rows, s.layout.Fit(rows[nn.Training])
}

func (s *Source) fitCommon(seed uint64) *coding.Scaling {
	c := s.common
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.scaling == nil || c.seed != seed {
		c.seed, c.scaling = seed, s.layout.Fit(s.learnedFrom(seed))
	}
	return c.scaling
}

// Problem returns a run's rows as the net sees them.
func (s *Source) Problem(seed uint64, run int) *nn.Problem {
	if s.shape.Fixed {
		return s.fixedProblem()
	}
	return s.problem(seed, run)
}

// Drawn is the Origin of each [nn.Problem] that a [Source] gives.
type Drawn struct {
	Sets    [3][]int32
	Scaling *coding.Scaling
}

// A filler is the work space of one call of [nn.Problem.Fill].
type filler struct {
	coder  *coding.Coder
	picked []int32
}

func (s *Source) problem(seed uint64, run int) *nn.Problem {
	sets, scaling := s.Draw(seed, run)
	return &nn.Problem{
		Rows:        sizes(sets),
		TargetUnits: scaling.TargetUnits(),
		Origin:      &Drawn{sets, scaling},
		Fill: func(set nn.Set, rows []int32, inputs, targets []float32) {
			f, isUsed := s.fillers.Get().(*filler)
			if !isUsed {
				f = &filler{coder: coding.NewCoder(scaling)}
			}
			defer s.fillers.Put(f)
			f.picked = f.picked[:0]
			for _, row := range rows {
				f.picked = append(f.picked, sets[set][row])
			}
			targets = targets[:len(rows)*s.shape.Outputs]
			f.coder.Use(scaling)
			f.coder.Gather(s.rows, f.picked, inputs, targets)
			if set != nn.Training && !s.shape.Classify {
				boundTargets(targets)
			}
		},
	}
}
