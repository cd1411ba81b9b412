package dataset

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"runexp/internal/data/coding"
	"runexp/internal/data/table"
	"runexp/internal/fault"
	"runexp/internal/plural"
	"runexp/nn"
)

// MaxCells is the most cells, rows times columns, that one data set may have.
const MaxCells = 500_000_000

// A store holds every cell of the files, parsed but not yet interpreted. The value of a word is
// its index in the column's words. The inputs of the finished data set take the place of the values,
// so that the numbers are never held twice.
type store struct {
	table.Cells
	// sparse places the cells once the files have left out most of them, which omittedCells counts.
	sparse       *coding.Sparse
	omittedCells int
	lines        []int32
	columns      []*column
	files        []*file
	notes        []string
	// group is the column that names the groups, or nil.
	group *column

	options    Options
	alsoIgnore []string
	// questions are those about inputs, and omitted names the identifiers that were left out unasked.
	questions []*table.Question
	omitted   []string

	goal *goal
	tier *tier
	// base is the data set without its inputs, and kept holds the store's row of each of its rows.
	base Dataset
	kept []int32
	// isShared says that the store makes several data sets. shared holds the inputs of them all.
	isShared bool
	shared   []float64
}

// A file is one of the files in a store.
type file struct {
	*table.Reader
	set nn.Set
	// sources holds the file's own index of each of the store's columns.
	sources []int
	// The file's rows are those from start to end.
	start, end int
	tallies    []table.Tally
}

func (f *file) base() string { return filepath.Base(f.Name) }

func (s *store) rows() int { return len(s.lines) }

// at returns a cell's place in Values and Forms.
func (s *store) at(row, column int) int {
	if s.sparse != nil {
		return s.sparse.Place(row, column)
	}
	return row*len(s.columns) + column
}

func (s *store) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// fileOf returns the file that holds a row.
func (s *store) fileOf(row int) *file {
	return s.files[slices.IndexFunc(s.files, func(f *file) bool { return row < f.end })]
}

// errorAt returns an error about a row.
func (s *store) errorAt(row int, format string, args ...any) error {
	return s.fileOf(row).Errorf(int(s.lines[row]), format, args...)
}

// optionError returns an error about the data that a parameter of the spec can mend.
func (s *store) optionError(parameter, format string, args ...any) error {
	return s.files[0].Refuse(parameter, format, args...)
}

var fileParameters = [3]string{"data", "validation_data", "test_data"}

// open opens the files and matches their columns. The caller closes the store, also after an error.
func (s *store) open(ctx context.Context) error {
	o := &s.options
	reading := table.Options{Keys: o.Keys, Targets: o.Target}
	for set, path := range []string{o.Data, o.ValidationData, o.TestData} {
		f := &file{set: nn.Set(set)}
		var err error
		switch {
		case path == "" && set > 0:
			continue
		case set > 0 && o.Data == "iris-tutorial":
			err = fault.Input("iris-tutorial has its own validation and test sets; use iris with files of your own")
		case IsBuiltin(path) && set == 0:
			f.Reader, err = openBuiltin(ctx, path)
		default:
			f.Reader, err = table.Open(ctx, path, reading)
		}
		if err == nil {
			s.files = append(s.files, f)
			err = s.match(f)
		}
		if _, isPlaced := errors.AsType[*OptionError](err); isPlaced {
			return err
		} else if err != nil {
			return &OptionError{Parameter: fileParameters[set], Err: err}
		}
		if reading.Keys, reading.Inherited = (coding.Keys{}), o.Keys; set == 0 && f.Header {
			reading.Names = f.Names()
		}
	}
	return s.applyKeys()
}

func (s *store) close() {
	for _, f := range s.files {
		f.Close()
	}
}

// isRereadable reports false if some data comes from a pipe.
func (s *store) isRereadable() bool {
	return !slices.ContainsFunc([]string{s.options.Data, s.options.ValidationData, s.options.TestData}, func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && !info.Mode().IsRegular()
	})
}

// match finds the store's columns in a file: by name where both have names, or else by position.
func (s *store) match(f *file) error {
	first := s.files[0]
	if f != first && (!f.Header || !first.Header) {
		if f.Filled != first.Filled && len(f.Columns) != len(first.Columns) {
			return fault.Input("%s: the file has %s, but %s has %d", f.Name, plural.Count(f.Filled, "column"), first.Name, first.Filled)
		}
		for _, c := range s.columns {
			f.sources = append(f.sources, min(c.index, len(f.Columns)-1)) // Only an empty column can lie beyond the end.
		}
		return nil
	}
	f.sources = f.Match(names(s.columns))
	if err := f.Require(first.Name, names(s.columns), f.sources); err != nil && len(f.Columns) == len(s.columns)-1 {
		return fmt.Errorf("%w; rows without the target are for runexp predict", err)
	} else if err != nil {
		return err
	}
	used := slices.Sorted(slices.Values(f.sources))
	for source, c := range f.Columns {
		if _, isUsed := slices.BinarySearch(used, source); isUsed {
			continue
		}
		if f != first && (!f.Sparse || !first.Sparse) {
			return fault.Input("%s: column %s is not in %s; the files need the same columns", f.Name, table.Quote(c.Name), first.Name)
		}
		for _, earlier := range s.files[:len(s.files)-1] {
			earlier.sources = append(earlier.sources, table.Absent)
		}
		f.sources, s.columns = append(f.sources, source), append(s.columns, &column{Column: c, index: len(s.columns)})
	}
	return nil
}

// applyKeys gives the columns what the keys missing, categories and numbers say of them.
func (s *store) applyKeys() error {
	o := &s.options
	for _, name := range slices.Sorted(maps.Keys(o.Missing)) {
		columns, err := s.columns, error(nil)
		if name != "" {
			columns, err = s.find("missing", []string{name})
		}
		if err != nil {
			return err
		}
		for _, c := range columns {
			c.syntax.SetMissing(o.Missing[name])
		}
	}
	categories, err := s.find(givenCategories, o.Categories)
	numbers, numbersErr := s.find(givenNumbers, o.Numbers)
	for _, c := range categories {
		c.given = givenCategories
	}
	for _, c := range numbers {
		if c.given != "" {
			return s.optionError(givenNumbers, "%s is listed under both categories and numbers", table.Title(c.Name))
		}
		c.given = givenNumbers
	}
	return errors.Join(err, numbersErr)
}

// read reads all rows of the files. It keeps the spelling of numbers in the columns that may hold labels.
func (s *store) read(ctx context.Context, targets []*column) error {
	const edge = 50 // A target that is yet to be guessed stands among the first or the last columns.
	for _, c := range s.columns {
		mayBeTarget := len(targets) == 1 && targets[0] == c || targets == nil && min(c.index, len(s.columns)-c.index) < edge
		if mayBeTarget || c.given == givenCategories || c.Kind == table.Category && len(c.Labels) != 2 || c.nameHas(postalWords+" "+idWords) {
			c.numerals = &numerals{stored: map[float64]int{}}
		}
	}
	for _, f := range s.files {
		if err := s.readFile(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

func (s *store) readFile(ctx context.Context, f *file) error {
	f.start, f.tallies = s.rows(), make([]table.Tally, len(s.columns))
	if err := s.checkSize(f, f.Rows); err != nil {
		return err
	}
	syntaxes := described(s.columns)
	for k, source := range f.sources {
		if source != table.Absent && f.Columns[source].Kind == table.Category && syntaxes[k].Missing == nil {
			syntaxes[k].Missing = []string{} // What a format declares is a value.
		}
	}
	var totals []int32
	parse := func(b *table.Batch, cells *table.Cells) error {
		if b.Totals > 0 {
			totals = b.DropTotals()
		}
		cells.Parse(b, f.sources, syntaxes)
		return nil
	}
	err := table.Each(ctx, f.Reader, parse, func(b *table.Batch, cells *table.Cells) error {
		for k, c := range s.columns {
			t := &cells.Tallies[k]
			if s.rows() == 0 && c.numerals == nil && s.mayBeLabels(t) {
				c.numerals = &numerals{stored: map[float64]int{}}
			}
			if f.tallies[k].Add(t); c.numerals != nil {
				c.spell(b, f.sources[k], cells)
			}
			c.intern(b, f.sources[k], cells)
		}
		return s.append(f, b, cells)
	})
	if err != nil {
		return err
	}
	if f.end = s.rows(); f.end == f.start {
		return fault.Input("%s: there are no rows of data%s", f.Name, f.Others)
	}
	for k, c := range s.columns {
		if c.tally.Add(&f.tallies[k]); f.start == 0 && c.numerals != nil {
			c.numerals.own = slices.Clone(c.numerals.counts)
		}
	}
	notes := f.Notes()
	for _, line := range totals {
		notes = append(notes, fmt.Sprintf("Skipped a row of totals or averages (line %d).", line))
	}
	s.describe(f, notes)
	return nil
}

// mayBeLabels reports whether a column's first numbers stand beside words, or have the wrong decimal mark.
func (s *store) mayBeLabels(t *table.Tally) bool {
	decimal := s.options.Keys.Decimal
	return t.Forms[coding.Text] > 0 && t.Numbers() > 0 || decimal == "." && t.Forms[coding.Comma] > 0 || decimal == "," && t.Forms[coding.Point] > 0
}

func (s *store) describe(f *file, notes []string) {
	header, purpose := "", ""
	if !f.Coded && f.Header {
		header = " with a header"
	} else if !f.Coded {
		header = " without a header"
	}
	if len(s.files) > 1 {
		purpose = " for " + f.set.String()
	}
	if encoding := s.options.Keys.Encoding; encoding != "" {
		header += ", in " + encoding
	}
	s.note("Read %s and %s%s from %s: %s%s.", plural.Count(f.end-f.start, "row"), plural.Count(f.Filled, "column"), purpose, f.base(), f.Format, header)
	s.notes = append(s.notes, notes...)
}

func (s *store) checkSize(f *file, more int) error {
	if (int64(s.rows())+int64(more))*int64(len(s.columns)) > MaxCells {
		return fault.Input("%s: the rows of %d columns come to more than %d cells, which is the limit", f.Name, len(s.columns), MaxCells)
	}
	return nil
}

// append adds a batch. Room is made for the whole file at once where its size can be foreseen,
// since growing by steps would copy the numbers, and hold them twice meanwhile.
func (s *store) append(f *file, b *table.Batch, cells *table.Cells) error {
	if err := s.checkSize(f, b.Len()); err != nil {
		return err
	}
	needed := s.rows() + b.Len()
	s.omittedCells += b.Omitted
	if spanned := needed * len(s.columns); s.sparse == nil && spanned/cellsPerGiven > spanned-s.omittedCells {
		s.makeSparse()
	}
	if s.sparse != nil {
		s.lines = append(s.lines, b.Lines...)
		s.appendSparse(cells)
		return nil
	}
	if needed > cap(s.lines) {
		read := float64(needed - f.start)
		foreseen := 2 * read
		if f.Rows > 0 {
			foreseen = float64(f.Rows)
		} else if b.Share > 0 {
			foreseen = 1.25 * read / min(b.Share, 1)
		}
		// A file that is heading far past the limit is refused before it fills the memory.
		if err := s.checkSize(f, int(min(foreseen/4, MaxCells))); err != nil && len(s.Values) > largeStore {
			return err
		}
		for _, later := range s.files[slices.Index(s.files, f)+1:] {
			foreseen *= 1 + min(later.Size/max(f.Size, 1), 10)
		}
		if s.rows() == 0 {
			foreseen = min(foreseen, 8*read) // One batch is too little to go by.
		}
		room := max(needed, min(f.start+int(min(foreseen, MaxCells)), MaxCells/len(s.columns)))
		s.lines = append(make([]int32, 0, room), s.lines...)
		s.Values = append(make([]float64, 0, room*len(s.columns)), s.Values...)
		s.Forms = append(make([]coding.Form, 0, room*len(s.columns)), s.Forms...)
	}
	if len(s.Values)/largeStore != (len(s.Values)+len(cells.Values))/largeStore {
		// Left to itself, the collector would let the text that has been read grow as large as the numbers.
		runtime.GC()
	}
	s.lines, s.Values, s.Forms = append(s.lines, b.Lines...), append(s.Values, cells.Values...), append(s.Forms, cells.Forms...)
	return nil
}
