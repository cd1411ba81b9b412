// Package coding turns a table's cells into a net's inputs and targets, and outputs back into
// predictions. Training and prediction both use it, so they cannot disagree.
package coding

// A Column is one column of a data file.
type Column struct {
	// Name is the column's header, or "column 5" in a file without one.
	Name string `json:"name"`
	// Position is the column's place in the file, counted from 1.
	Position int `json:"position"`
	// Categories are a text column's values. An input column gives the net one input for each.
	// A column of numbers has none.
	Categories []string `json:"categories,omitempty"`
	// Thousands is "." if the training data wrote 1234 as 1.234, and "," if as 1,234. A few new rows
	// may not show that by themselves.
	Thousands string `json:"thousands,omitempty"`
	// Unit is the text that follows the column's numbers, such as "bhp".
	Unit string `json:"unit,omitempty"`
	// Missing holds the texts that stand for a missing cell, besides an empty one. If it is nil,
	// the usual ones do.
	Missing []string `json:"missing,omitzero"`
	// Codes are the numbers that stand for a missing cell, such as -999.
	Codes []float64 `json:"codes,omitempty"`
	// Lenient says that a column holds numbers whatever its cells say: a bound such as "<1" is its
	// number, and any other text is missing.
	Lenient bool `json:"lenient,omitempty"`
	// Pooled says that Categories holds only the common values. The others are [Unseen] in training too.
	Pooled bool `json:"pooled,omitempty"`
	// Scaled says that the data held the column's numbers scaled to between 0 and 1, so that a
	// measurement in its own unit is a mistake.
	Scaled bool `json:"scaled,omitempty"`
}

// Keys say how a file is laid out, as a spec's keys of the same names do. Each is empty where the
// content is to tell.
type Keys struct {
	Sheet string `json:"sheet,omitempty"`
	// Header is "true", "false" or the number of a line.
	Header string `json:"header,omitempty"`
	// Separator is one character. A space stands for any run of spaces and tabs.
	Separator string `json:"separator,omitempty"`
	// Decimal is "." or ",".
	Decimal  string `json:"decimal,omitempty"`
	Encoding string `json:"encoding,omitempty"`
}

// A Schema says which columns a net reads and which it predicts.
type Schema struct {
	// Header says that the columns' names came from the file.
	Header bool `json:"header"`
	// Columns is the number of columns in the file, those left out included.
	Columns int      `json:"columns"`
	Inputs  []Column `json:"inputs"`
	// Targets are the columns to predict. In a classification task that is one column of labels,
	// or a 0/1 column for each class.
	Targets []Column `json:"targets"`
	// Classes names the net's outputs in a classification task, and is empty for regression.
	Classes []string `json:"classes,omitempty"`
	// Keys are those with which the training data was read.
	Keys Keys `json:"keys,omitzero"`
}

// Unseen stands in [Rows.Inputs] for a text that is not among its column's categories.
const Unseen = -1

// Rows are parsed rows of a [Schema], not yet imputed, coded one-hot or scaled.
type Rows struct {
	Len int
	// Inputs holds, row after row, a value for each input column: the number, or the index of the
	// category, or NaN where the cell is missing.
	Inputs []float64
	// Gapless promises that no input is missing.
	Gapless bool
	// Places, unless it is nil, says that Inputs has longer rows, which other data sets share, and holds
	// the place of each input column in them. [Rows.View] reads every kind.
	Places []int
	// Sparse, unless it is nil, says that Inputs is the list of a sparse table, and places its cells.
	Sparse *Sparse
	// Class holds each row's index into Schema.Classes, in a classification task.
	Class []int32
	// Targets holds, row after row, a number for each target column, in a regression task.
	Targets []float64
}

// Width returns the number of the net's inputs: one for a column of numbers, and one for each category.
func (s *Schema) Width() int {
	width := 0
	for _, c := range s.Inputs {
		width += max(1, len(c.Categories))
	}
	return width
}

// Outputs returns the number of the net's outputs.
func (s *Schema) Outputs() int {
	if s.Classify() {
		return len(s.Classes)
	}
	return len(s.Targets)
}

// Classify reports whether the task is classification.
func (s *Schema) Classify() bool { return len(s.Classes) > 0 }
