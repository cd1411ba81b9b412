package table

import (
	"errors"
	"io"
	"strconv"
	"strings"

	"runexp/internal/data/coding"
)

// SparsePrefix and an index make the name of an input column of a LIBSVM file.
const SparsePrefix = "feature "

// isLIBSVM reports whether the first line that has more than a label is a row of index:value pairs.
func isLIBSVM(sample string) bool {
	for line := range strings.Lines(sample) {
		label, pairs := libsvmWords(nil, line)
		if strings.Trim(label, "+-.,0123456789eE") != "" {
			return false
		}
		if len(pairs) > 0 {
			// A time of day, as in "3 12:30 5.1", is followed by cells that are no pairs.
			index, value, _ := strings.Cut(pairs[0], ":")
			_, err := strconv.ParseUint(index, 10, 64)
			isPair := (err == nil || index == "qid") && (isNumber(value) || strings.EqualFold(value, "nan"))
			return isPair && strings.Contains(pairs[min(1, len(pairs)-1)], ":") && !strings.Contains(strings.Join(pairs, ""), ",")
		}
	}
	return false
}

// libsvmWords splits a line. A row that is only to be predicted may lack its label.
func libsvmWords(buffer []string, line string) (label string, pairs []string) {
	line, _, _ = strings.Cut(line, "#")
	pairs = appendWords(buffer[:0], strings.TrimSuffix(line, "\n"))
	if len(pairs) == 0 || strings.Contains(pairs[0], ":") {
		return "", pairs
	}
	label = pairs[0]
	return label, pairs[:copy(pairs, pairs[1:])]
}

// A libsvm reads rows of a label and index:value pairs. Columns are named by their index, so that
// files agree whether they count from 0 or from 1, and whichever indices they happen to use.
type libsvm struct {
	*Reader
	text  *lines
	pairs []string
	// columns holds the column of each index, or 0.
	columns []int
	given   []int
	queries bool
}

// openLIBSVM reads the file twice, since only its end tells the number of columns.
func (r *Reader) openLIBSVM(text *lines, in input) error {
	s := &libsvm{Reader: r, text: text}
	r.Format, r.alwaysPoint, r.fillRows = text.describe("LIBSVM"), true, rowByRow(s.nextRow)
	r.Header, r.Coded, r.Sparse, r.Targets = true, true, true, []int{0}
	again, err := r.rereadable(text, in)
	if err == nil {
		s.text, err = again()
	}
	if err != nil {
		return err
	}

	s.columns = make([]int, MaxColumns)
	lowest, highest, used, rows := 1, 0, 0, 0
	for ; ; rows++ {
		_, err := s.scan(func(index int, _ string) error {
			lowest, highest, used = min(lowest, index), max(highest, index), used+1-s.columns[index]
			s.columns[index] = 1
			return nil
		})
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	r.Columns = []Column{{Name: "label", Kind: Number}}
	// Hashed features leave most indices unused, and columns of zeros would only fill the memory.
	scattered := highest > max(1000, 2*used)
	for index := lowest; index <= highest; index++ {
		if s.columns[index] > 0 || !scattered {
			s.columns[index] = len(r.Columns)
			r.Columns = append(r.Columns, Column{Name: SparsePrefix + strconv.Itoa(index), Kind: Number})
		}
	}
	if scattered {
		r.note("The indices go up to %d, and only the %d that occur are columns.", highest, used)
	}
	if s.queries {
		r.note("The query numbers (qid) are left out.")
	}

	s.given, r.Rows = make([]int, len(r.Columns)), rows
	s.text, err = again()
	return err
}

// scan reads one row, and calls use for each of its pairs.
func (s *libsvm) scan(use func(index int, value string) error) (label string, err error) {
	for s.pairs = s.pairs[:0]; label == "" && len(s.pairs) == 0; {
		line, err := s.text.next()
		if err != nil {
			return "", err
		}
		label, s.pairs = libsvmWords(s.pairs, coding.Trim(line))
	}
	if strings.Contains(label, ",") {
		return "", s.Errorf(s.text.number, "the row has several labels, %s; give each row one", Excerpt(label))
	}
	for _, pair := range s.pairs {
		name, value, _ := strings.Cut(pair, ":")
		if name == "qid" {
			s.queries = true
			continue
		}
		index, err := strconv.Atoi(name)
		switch {
		case name != "" && strings.Trim(name, "0123456789") == "" && (err != nil || index >= MaxColumns):
			return "", s.Errorf(s.text.number, "the index in %s is not below %d, which is the limit", Excerpt(pair), MaxColumns)
		case err != nil || index < 0 || index >= MaxColumns || value == "":
			return "", s.Errorf(s.text.number, "expected index:value, but found %s", Excerpt(pair))
		}
		if err := use(index, value); err != nil {
			return "", err
		}
	}
	return label, nil
}

func (s *libsvm) nextRow(cells []string) ([]string, int, error) {
	start := len(cells)
	for range s.Columns {
		cells = append(cells, "0")
	}
	label, err := s.scan(func(index int, value string) error {
		c := s.columns[index]
		if c == 0 {
			return s.Errorf(s.text.number, "the file changed while it was read")
		}
		if s.given[c] == s.text.number {
			return s.Errorf(s.text.number, "the index %d comes twice", index)
		}
		cells[start+c], s.given[c] = value, s.text.number
		return nil
	})
	cells[start] = label
	if err == nil {
		s.omitted += len(s.Columns) - 1 - len(s.pairs)
	}
	return cells, s.text.number, err
}
