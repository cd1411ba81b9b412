package dataset

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"runexp/internal/data/coding"
)

// thinRows returns rows of the usual cells, each with a few others and a class at its end. The first full rows
// have other cells throughout, and the last row is a copy.
func thinRows(rows, full int, usual []string, others func(column int) []string) (table [][]string) {
	draws := rand.New(rand.NewPCG(uint64(rows), 1))
	for row := range rows {
		cells := append(slices.Clone(usual), fmt.Sprint(row%3))
		for k := range usual {
			if choices := others(k); row < full || draws.IntN(30) == 0 {
				cells[k] = choices[draws.IntN(len(choices))]
			}
		}
		table = append(table, cells)
	}
	return append(table, table[rows/2])
}

// written returns a table as text. Unless isDense, it leaves out the usual cells.
func written(table [][]string, usual []string, isDense bool, cell func(k int, text string) string, line func(class string, cells []string) string) string {
	return rowsOf("", len(table), func(i int) string {
		var cells []string
		for k, text := range table[i][:len(usual)] {
			if isDense || text != usual[k] {
				cells = append(cells, cell(k, text))
			}
		}
		return line(table[i][len(usual)], cells)
	})
}

func wantSameData(t *testing.T, sparse, dense *Dataset) {
	t.Helper()
	if sparse.Rows.Sparse == nil || dense.Rows.Sparse != nil || 3*len(sparse.Rows.Inputs) > len(dense.Rows.Inputs) {
		t.Fatalf("the sparse form holds %d values, and the dense one %d", len(sparse.Rows.Inputs), len(dense.Rows.Inputs))
	}
	if !reflect.DeepEqual(sparse.Info, dense.Info) || !reflect.DeepEqual(sparse.Schema, dense.Schema) || !reflect.DeepEqual(sparse.Ties, dense.Ties) {
		t.Fatalf("the sparse form gives\n%+v\nand the dense one\n%+v", sparse.Info, dense.Info)
	}
	var picked []int32
	for row := dense.Rows.Len - 1; row >= 0; row -= 2 {
		picked = append(picked, int32(row))
	}
	code := func(d *Dataset) (*coding.Scaling, []float32) {
		scaling := coding.NewLayout(&d.Schema, d.Rows, func() []int32 { return picked }, coding.Options{Standard: true, Bins: 4}).Fit(picked)
		inputs := make([]float32, len(picked)*scaling.Width())
		coding.NewCoder(scaling).Gather(d.Rows, picked, inputs, make([]float32, len(picked)*d.Schema.Outputs()))
		return scaling, inputs
	}
	got, gotInputs := code(sparse)
	want, wantInputs := code(dense)
	if !reflect.DeepEqual(got, want) || !slices.Equal(gotInputs, wantInputs) {
		t.Error("the sparse form gives a net other inputs than the dense one")
	}
}

func TestSparseLIBSVMEqualsDense(t *testing.T) {
	usual := slices.Repeat([]string{"0"}, 200)
	others := func(k int) []string { return []string{"1", "2.5", "-3", "0.0", "1e6", "nan"}[:5+k/150] }
	for _, full := range []int{0, 20} { // After 20 full rows, the store begins dense.
		file := func(rows int, isDense bool) string {
			return save(t, "f", written(thinRows(rows, full, usual, others), usual, isDense,
				func(k int, text string) string { return fmt.Sprintf("%d:%s", k+1, text) },
				func(class string, cells []string) string { return class + " " + strings.Join(cells, " ") }))
		}
		sparse, dense := Options{Data: file(600, false), TestData: file(200, false)}, Options{Data: file(600, true), TestData: file(200, true)}
		var loader Loader
		ignored := [][]string{nil, {"feature 1", "feature 7"}}
		for _, sparse.Ignore = range ignored {
			loader.Expect(sparse)
		}
		for _, ignore := range ignored {
			sparse.Ignore, dense.Ignore = ignore, ignore
			d, err := loader.Load(t.Context(), sparse)
			if err != nil {
				t.Fatal(err)
			}
			wantSameData(t, d, load(t, dense))
		}
	}
}

func TestSparseARFFEqualsDense(t *testing.T) {
	type attribute struct {
		kind, usual string
		others      []string
	}
	attributes := slices.Repeat([]attribute{
		{"numeric", "0", []string{"1", "2", "3", "4.5", "-999", "?"}}, {"{no,yes}", "no", []string{"yes", "?"}}, {"{0,1}", "0", []string{"1"}},
		{"{1,2,3}", "1", []string{"2", "3"}}, {"string", "?", []string{"a", "b"}}, {"{false,true}", "false", []string{"true"}},
	}, 20)
	// Reading rewrites the usual cells of these two.
	attributes[0], attributes[1] = attribute{"{'<1',2}", "'<1'", []string{"2"}}, attribute{"{'1,000','2,000'}", "'1,000'", []string{"'2,000'"}}
	header, usual := "@relation r\n", make([]string, len(attributes))
	for k, a := range attributes {
		header, usual[k] = header+fmt.Sprintf("@attribute a%d %s\n", k, a.kind), a.usual
	}
	table := thinRows(500, 0, usual, func(k int) []string { return attributes[k].others })
	table[3][len(usual)] = "?"
	form := func(isDense bool) *Dataset {
		text := written(table, usual, isDense, func(k int, text string) string { return fmt.Sprint(k, " ", text) },
			func(class string, cells []string) string {
				return "{" + strings.Join(append(cells, fmt.Sprint(len(usual), " ", class)), ", ") + "}"
			})
		return load(t, Options{Data: save(t, "f", header+"@attribute y {0,1,2}\n@data\n"+text), Target: []string{"y"}, Numbers: []string{"a0"}})
	}
	wantSameData(t, form(false), form(true))
}

func TestSparseFileKeepsOnlyItsCells(t *testing.T) {
	const n = 5000
	d := load(t, Options{Data: save(t, "f", rowsOf("", n, func(i int) string { return fmt.Sprintf("%d %d:7", i%2, i+1) }))})
	view := d.Rows.View(n)
	if len(d.Rows.Inputs) != 2*n || view.At(1234, 1234) != 7 || view.At(1234, 1235) != 0 {
		t.Errorf("%d values are kept, and row 1234 has %v and %v", len(d.Rows.Inputs), view.At(1234, 1234), view.At(1234, 1235))
	}
}
