package dataset

import (
	"cmp"
	"context"
	"math"
	"runtime/debug"
	"slices"

	"runexp/experiment/record"
	"runexp/internal/data/coding"
	"runexp/internal/data/table"
	"runexp/internal/fault"
)

// largeStore is the number of cells from which it pays to free the memory that reading used.
const largeStore = 2 << 20

// Load reads the data that the options name. Where a file leaves questions open, the error names them all.
func Load(ctx context.Context, o Options) (*Dataset, error) {
	q := &inquiry{options: o}
	d, err := q.load(ctx, nil)
	if q.questions != nil && ctx.Err() == nil {
		return nil, q.err()
	}
	return d, err
}

// prepare reads the files, and decides all that does not depend on the ignored columns. With guess, it
// guesses what the options leave out.
func (s *store) prepare(ctx context.Context, guess *Suggestion) error {
	o := s.options
	if err := s.open(ctx); err != nil {
		return err
	}
	targets, err := s.findTargets(o.Target)
	if err == nil && targets == nil && guess == nil {
		err = s.optionError("data", "say which column to predict, with target; %s", s.files[0].ListColumns())
	}
	ignore, ignoreErr := s.findIgnored()
	if err := cmp.Or(err, ignoreErr); err != nil {
		return err
	}
	if err := s.read(ctx, targets); err != nil {
		return err
	}
	if o.Data == "iris-tutorial" {
		s.scaleAsTutorial()
	}
	if guess != nil {
		if targets, err = s.suggestTargets(ctx, guess, targets, ignore); err != nil {
			return err
		}
	}
	s.settleNumbers(targets)
	g, err := s.chooseGoal(targets, o.Task)
	if guess != nil && err == nil && g.doubtful && g.classes != nil && targets[0].nameHas(quantityWords) {
		g, err = s.chooseGoal(targets, record.Regression)
		g.reason = "the target's name suggests a quantity"
	}
	if err != nil {
		return err
	}
	s.goal = g
	if err := s.keepRows(); err != nil {
		return err
	}
	if s.tier, err = s.findTies(ctx, g, o); err != nil {
		return err
	}
	if s.base.Ties, err = s.tier.ties(o); guess != nil {
		guess.Ties, guess.Gap = s.tier.suggest(), err
		return nil
	}
	return err
}

func (s *store) findIgnored() ([]*column, error) {
	return s.find("ignore", slices.Concat(s.options.Ignore, s.alsoIgnore))
}

// finish makes the data set, and completes a guess if there is one. Unless the store is shared, it uses up the values.
func (s *store) finish(ctx context.Context, guess *Suggestion) (*Dataset, error) {
	o, prepared := s.options, slices.Clip(s.notes)
	s.notes = prepared
	defer func() { s.notes = prepared }()
	ignore, err := s.findIgnored()
	if err != nil {
		return nil, err
	}
	inputs, omitted, err := s.chooseInputs(ctx, s.goal, ignore, guess != nil)
	if err != nil {
		return nil, err
	}
	d, err := s.build(ctx, inputs, omitted)
	if err != nil {
		return nil, err
	}
	if IsBuiltin(o.Data) && len(s.files) == 1 {
		notes := d.Info.Notes[1:]
		if d.finishBuiltin(o.Data); o.Target != nil || o.Ignore != nil {
			d.Info.Notes = append(d.Info.Notes, notes...)
		}
	}
	if guess != nil {
		s.suggest(guess, d, omitted)
		return d, nil
	}
	d.Info.Notes = append(d.Info.Notes, s.tier.describe(d.Ties)...)
	// With no column left out, equal rows have been looked for already.
	mayRepeat := s.tier.hasRepeats || len(omitted) > 0
	return d, d.fingerprint(ctx, !IsBuiltin(o.Data) && d.Ties.Copies == nil && mayRepeat)
}

// release gives back the memory that reading used.
func (s *store) release() {
	isLarge := len(s.Values) >= largeStore
	if s.Cells, s.sparse, s.lines = (table.Cells{}), nil, nil; isLarge {
		debug.FreeOSMemory()
	}
}

func (s *store) schema(g *goal, inputs []*column) coding.Schema {
	schema := coding.Schema{Header: s.files[0].Header, Inputs: described(inputs), Targets: described(g.columns), Classes: g.classes, Keys: s.options.Keys}
	for _, c := range s.columns {
		if c.present() > 0 || !c.Unnamed {
			schema.Columns = c.index + 1
		}
	}
	for i := range schema.Targets {
		schema.Targets[i].Categories = nil // They are the classes.
	}
	return schema
}

// keepRows gives the base data set the rows that have a target.
func (s *store) keepRows() error {
	d, g := &s.base, s.goal
	d.Rows = new(coding.Rows)
	if g.classes != nil {
		d.Rows.Class = make([]int32, 0, s.rows())
	} else {
		d.Rows.Targets = make([]float64, 0, s.rows()*len(g.columns))
	}
	d.numbers, s.kept = make([]int32, 0, s.rows()), make([]int32, 0, s.rows())
	for _, f := range s.files {
		before := d.Rows.Len
		for row := f.start; row < f.end; row++ {
			if s.addTarget(d.Rows, g, row) {
				d.numbers, s.kept = append(d.numbers, int32(row-f.start+1)), append(s.kept, int32(row))
			}
		}
		if d.Rows.Len = len(s.kept); d.Rows.Len == before {
			return fault.Input("%s: no row has a value for %s", f.Name, list(g.columns))
		}
		d.declare(f, before, len(s.files) > 1)
	}
	if class := d.Rows.Class; class != nil && slices.Min(class) == slices.Max(class) {
		return s.optionError("target", "every row has the class %s, so there is nothing to predict", table.Quote(g.classes[class[0]]))
	}
	return nil
}

// build adds the inputs and the notes to a copy of the base data set.
func (s *store) build(ctx context.Context, inputs []*column, omitted []omission) (*Dataset, error) {
	d, g := new(s.base), s.goal
	d.Schema, d.Rows = s.schema(g, inputs), new(*s.base.Rows)
	if width := d.Schema.Width(); width > table.MaxColumns {
		return nil, s.optionError("ignore", "coded one-hot, the columns make %d inputs, and the limit is %d; leave some out", width, table.MaxColumns)
	}
	if s.isShared && s.sparse == nil {
		s.shareInputs(d, inputs)
	} else if err := s.moveInputs(ctx, d, inputs); err != nil {
		return nil, err
	}
	d.Rows.Gapless = !slices.ContainsFunc(inputs, func(c *column) bool { return c.gaps > 0 })
	s.describeGoal(g, d)
	s.describeInputs(inputs)
	s.describeWild(inputs, d.Rows, "Standard scaling keeps such a cell within bounds, or takes it for missing.")
	if g.classes == nil {
		s.describeWild(g.columns, &coding.Rows{Len: d.Rows.Len, Inputs: d.Rows.Targets}, "A target is used as it is, so check that, or list it under missing.")
	}
	s.notes = append(s.notes, describeOmissions(omitted)...)
	d.Info = record.Data{
		Name: s.files[0].base(), Rows: d.Rows.Len, Inputs: len(inputs), Classes: len(g.classes),
		Task: g.task(), Targets: names(g.columns), ClassNames: g.classes, Notes: s.notes,
	}
	return d, nil
}

// addTarget appends a row's class or targets. It reports false for a row that lacks them.
func (s *store) addTarget(rows *coding.Rows, g *goal, row int) bool {
	start, class := len(rows.Targets), 0
	for k, c := range g.columns {
		x := s.value(row, c)
		switch {
		case math.IsNaN(x):
			rows.Targets = rows.Targets[:start]
			return false
		case g.classes == nil:
			rows.Targets = append(rows.Targets, x)
		case len(g.columns) == 1:
			class = int(x)
		case x == 1:
			class = k
		}
	}
	if g.classes != nil {
		rows.Class = append(rows.Class, int32(class))
	}
	return true
}

// moveInputs gives a data set its inputs. Dense ones take the place of the store's values, and each
// overwrites only values that have been used already.
func (s *store) moveInputs(ctx context.Context, d *Dataset, inputs []*column) error {
	var addSparse func([]float64)
	if s.sparse != nil {
		addSparse = sparseInputs(d.Rows, inputs)
	}
	for _, c := range inputs {
		c.gaps = 0
	}
	var room table.Cells
	for i, row := range s.kept {
		if i%256 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		values, forms := s.row(int(row), &room)
		out := values[:len(inputs)]
		if s.sparse == nil {
			out = s.Values[i*len(inputs):][:len(inputs)]
		}
		for k, c := range inputs {
			x := values[c.index]
			if form := forms[c.index]; form >= coding.Missing || c.lookup != nil {
				if x = c.value(int(row), x, form); math.IsNaN(x) {
					c.gaps++
				}
			}
			out[k] = x
		}
		if s.sparse != nil {
			addSparse(out)
		}
	}
	if s.sparse != nil {
		return nil
	}
	if d.Rows.Inputs = s.Values[:len(s.kept)*len(inputs)]; 2*len(d.Rows.Inputs) < len(s.Values) {
		d.Rows.Inputs = slices.Clone(d.Rows.Inputs)
	}
	return nil
}

// declare puts a file's rows, those from start on, in the sets that the file or its format fixes.
func (d *Dataset) declare(f *file, start int, separate bool) {
	if !separate && f.Sets[0] == 0 {
		return
	}
	d.Separate[f.set] = f.set > 0
	for row := start; row < d.Rows.Len; row++ {
		set := int(f.set)
		for number := d.RowNumber(row); !separate && number > f.Sets[set]; set++ {
			number -= f.Sets[set]
		}
		d.Declared[set] = append(d.Declared[set], int32(row))
	}
}
