package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"runexp/experiment/record"
	"runexp/internal/fault"
	"runexp/internal/testenv"
)

func init() { testenv.SeedProperties() }

func save(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, o Options) *Dataset {
	t.Helper()
	d, err := Load(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// rowsOf returns a header and n rows.
func rowsOf(header string, n int, row func(i int) string) string {
	lines := []string{header}
	for i := range n {
		lines = append(lines, row(i))
	}
	return strings.TrimPrefix(strings.Join(lines, "\n"), "\n") + "\n"
}

// noise is a fraction that follows no pattern that a rule here looks for.
func noise(i int) float64 { return float64(i*i*37%101) + 0.25 }

func wantNote(t *testing.T, d *Dataset, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if notes := strings.Join(d.Info.Notes, "\n"); !strings.Contains(notes, part) {
			t.Errorf("no note says %q:\n%s", part, notes)
		}
	}
}

func TestLoad(t *testing.T) {
	d := load(t, Options{Target: []string{"KIND"}, Data: save(t, "plants.csv", `id,size,colour,ripe,day,spare,kind
1,1.5,red,true,2020-01-02,,b
2,?,Blue,false,2020-01-03,,a
3,2,red,true,2020-01-04,,
4,-,RED ,FALSE,2020-01-05,,B
5,1.5,red,true,2020-01-06,,b
6,3,NA,true,2020-01-07,,a.
`)})
	if got, want := fmt.Sprint(d.Schema.Columns, brief(d.Schema.Inputs), brief(d.Schema.Targets), d.Schema.Classes), "7 [size 2 [] colour 3 [Blue red] ripe 4 []] [kind 7 []] [a b]"; got != want {
		t.Errorf("schema %s, want %s", got, want)
	}
	if got, want := fmt.Sprint(*d.Rows), "{5 [1.5 1 1 NaN 0 0 NaN 1 0 1.5 1 1 3 NaN 1] false [] <nil> [1 0 1 1 0] []}"; got != want {
		t.Errorf("rows %s, want %s", got, want)
	}
	if d.RowNumber(2) != 4 {
		t.Errorf("the row after the dropped one has the number %d", d.RowNumber(2))
	}
	wantNote(t, d, "Read 6 rows and 7 columns from plants.csv: comma-separated text with a header.", "Dropped 1 row without a target",
		"Imputes 3 missing cells", `"id": row numbers`, `"day": dates`, `"spare": empty`, "Kept 1 row with the same", `Merged labels of "kind"`)
}

func TestInputColumns(t *testing.T) {
	pick := func(values ...string) func(int) string {
		return func(i int) string { return values[i*7%len(values)] }
	}
	format := func(f string, value func(i int) int) func(int) string {
		return func(i int) string { return fmt.Sprintf(f, value(i)) }
	}
	same, scattered := func(i int) int { return i }, func(i int) int { return 100_003 + i*i*7919%899_981 }
	for _, c := range []struct {
		name string
		cell func(i int) string
		want string // "numbers", the categories, or the reason for leaving the column out
	}{
		{"n", format("%d", same), "row numbers"},
		{"n", format("%d", func(i int) int { return i*37%100 + 1 }), "row numbers"},
		{"", format("%d", func(i int) int { return 3 * i }), "identifiers"},
		{"Unnamed: 0", format("%d", func(i int) int { return 3 * i }), "identifiers"},
		{"Sample No", format("%d", func(i int) int { return i % 40 }), "row numbers"},
		{"CustomerID", format("%d", scattered), "identifiers"},
		{"customerid", format("%d", scattered), "identifiers"},
		{"patient_nbr", format("%d", scattered), "identifiers"},
		{"Patient", format("%d", func(i int) int { return 1001 + 3*i }), "identifiers"},
		{"#", format("%d", func(i int) int { return 1 + i*5/6 }), "identifiers"},
		{"paid", format("%d", scattered), "numbers"},
		{"spent per customer", format("%d", scattered), "numbers"},
		{"code number", format("%d", scattered), "identifiers"},
		{"InvoiceNo", func(i int) string { return strings.Repeat("C", i/99) + fmt.Sprint(scattered(i)) }, "identifiers"},
		{"name", format("person %d", same), "identifiers"},
		{"ticket", func(i int) string { return strings.Repeat("A/", i%2) + fmt.Sprint(i%60) }, "too many"},
		{"income", format("%d", scattered), "numbers"},
		{"humid", format("%d", scattered), "numbers"},
		{"year", format("%d", func(i int) int { return 1920 + i }), "numbers"},
		{"hour", format("%d", func(i int) int { return i%24 + 1 }), "numbers"},
		{"constant", pick("5"), "numbers"},
		{"rooms", pick("1", "2", "None", "."), "numbers"},
		{"store_id", pick("7", "3", "12"), "[3 7 12]"},
		{"Zip code", pick("02134", "94110", "-"), "[02134 94110]"},
		{"doors", pick("2", "4", "5more"), "[2 4 5more]"},
		{"veneer", pick("None", "Stone", "NA"), "[None Stone]"},
		{"range", pick("10-19", "20-29", "5-9"), "[10-19 20-29 5-9]"},
		{"month", pick("jan", "mar", "may"), "[jan mar may]"},
		{"version", pick("1.2.3", "1.10.4"), "[1.10.4 1.2.3]"},
		{"when", pick("31/01/2024", "1/2/24"), "dates"},
		{"when", pick("2024-01-31T10:00:00Z", "2024-02-01 10:00"), "dates"},
		{"when", pick("31 Jan 2024", "Feb 1, 2024", "03-Mar-24"), "dates"},
		{"when", pick("9:30", "10:15:00"), "dates"},
		{"when", pick("20141013T000000", "20150225T000000"), "dates"},
		{"when", pick("Jan 2024", "February 2024"), "dates"},
		{"when", pick("2023Q4", "2024-Q1", "Q2 2024"), "dates"},
		{"quarter", pick("Q1", "Q2"), "[Q1 Q2]"},
		{"day", format("%d", func(i int) int { return i%31 + 1 }), "numbers"},
		{"day", pick("45000", "45100"), "dates"},
		{"start date", pick("45000", "45100"), "dates"},
		{"engine", format("%d cc", func(i int) int { return i % 50 }), "numbers"},
	} {
		text := rowsOf(c.name+",x,y", 100, func(i int) string { return fmt.Sprintf("%q,%v,%d", c.cell(i), noise(i), i%2) })
		d := load(t, Options{Data: save(t, "f.csv", text), Target: []string{"y"}})
		got := d.Info.Notes[slices.IndexFunc(d.Info.Notes, func(n string) bool { return len(d.Schema.Inputs) == 2 || strings.HasPrefix(n, "Left out") })]
		if first := d.Schema.Inputs[0]; first.Position == 1 && first.Categories == nil {
			got = ": numbers"
		} else if first.Position == 1 {
			got = fmt.Sprint(": ", first.Categories)
		}
		if !strings.Contains(got, ": "+c.want) || c.want == "numbers" && got != ": numbers" {
			t.Errorf("%q with cells like %q: got %q, want %q", c.name, c.cell(1), got, c.want)
		}
	}
}

func TestTheOnlyInputIsNoIdentifier(t *testing.T) {
	text := rowsOf("x,y", 30, func(i int) string { return fmt.Sprint(i+1, ",", (i+1)*(i+1)) })
	if d := load(t, Options{Data: save(t, "f", text), Target: []string{"2"}}); d.Info.Inputs != 1 || d.Info.Task != record.Regression {
		t.Errorf("got %+v", d.Info)
	}
}

func TestIgnoreReplacesTheDefault(t *testing.T) {
	path := save(t, "f", rowsOf("id,name,x,y", 50, func(i int) string { return fmt.Sprint(i, ",n", i, ",", noise(i), ",", i%2) }))
	d := load(t, Options{Data: path, Target: []string{"y"}, Ignore: []string{}})
	if d.Info.Inputs != 2 {
		t.Errorf("inputs %v, want id and x", d.Schema.Inputs)
	}
	wantNote(t, d, `Kept "id", which seems to hold row numbers`, `Left out "name"`)
}

func TestTasks(t *testing.T) {
	for _, c := range []struct {
		header, task string
		cell         func(i int) any
		want         string
	}{
		{"y", "", func(i int) any { return []string{"-1", "+1", "1.0"}[i%3] }, "[-1 +1]"},
		{"y", "", func(i int) any { return []float64{0.1, 0.9}[i%2] }, "[0.1 0.9]"},
		{"y", "", func(i int) any { return []int{10, 2, 1}[i%3] }, "[1 2 10]"},
		{"y", "", func(i int) any { return i%2 == 0 }, "[false true]"},
		{"y", "", func(i int) any { return []string{"1", "2", "3+"}[i%3] }, "[1 2 3+]"},
		{"y", "", func(i int) any { return []string{"True", "0", "FALSE"}[i%3] }, "[0 1]"},
		{"y", "", func(i int) any { return i % 28 }, "[]"},
		{"class", "", func(i int) any { return i % 28 * 9 }, "[]"},
		{"class", "", func(i int) any { return i % 21 }, "[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20]"},
		{"y", "", func(i int) any { return i % 15 * 50 }, "[]"},
		{"y", "", func(i int) any { return float64(i%5) / 4 }, "[]"},
		{"y", record.Regression, func(i int) any { return i % 3 }, "[]"},
		{"y", record.Classification, func(i int) any { return float64(i%3) / 2 }, "[0 0.5 1]"},
		{"y,z", "", func(i int) any { return []string{"1,0", "0,1", "?,1"}[i%3] }, "[y z]"},
		{"y,z", "", func(i int) any { return []string{"1,-1", "-1,1"}[i%2] }, "[y z]"},
		{"y,z", "", func(i int) any { return []string{"True,False", "False,True"}[i%2] }, "[y z]"},
		{"y,z", "", func(i int) any { return []string{"1,0", "0,1", "1,1"}[i%3] }, "[]"},
	} {
		text := rowsOf("x,"+c.header, 120, func(i int) string { return fmt.Sprint(noise(i), ",", c.cell(i)) })
		d := load(t, Options{Data: save(t, "f", text), Target: strings.Split(c.header, ","), Task: c.task})
		if got := fmt.Sprint(d.Schema.Classes); got != c.want {
			t.Errorf("targets like %v and %v: classes %s, want %s", c.cell(0), c.cell(1), got, c.want)
		}
	}
}

func TestLettersKeepTheirCase(t *testing.T) {
	text := rowsOf("x,y", 208, func(i int) string { return fmt.Sprintf("%v,%c", noise(i), "aA"[i%2]+byte(i/2%26)) })
	if d := load(t, Options{Data: save(t, "f", text), Target: []string{"y"}}); d.Info.Classes != 52 {
		t.Errorf("classes %v", d.Schema.Classes)
	}
}

func TestNumberConventions(t *testing.T) {
	for text, want := range map[string][]float64{
		"x,y\n\"1,234\",a\n2.5,b\n":                 {1234, 2.5},
		"x,z,y\n\"1,234\",0.5,a\n999,1,b\n":         {1234, 0.5, 999, 1},
		"x;y\n1.234;a\n2,5;b\n":                     {1234, 2.5},
		"x;z;y\n1.000;0,5;a\n999;1;b\n":             {1000, 0.5, 999, 1},
		"x;y\n1,234;a\n2,345;b\n":                   {1.234, 2.345},
		"x;y\n1.234;a\n2.345;b\n":                   {1.234, 2.345},
		"x,y\n12%,a\n0,b\n":                         {0.12, 0},
		"x,y\n\"$1,200.00\",a\n($3.00),b\n":         {1200, -3},
		"x,z,y\n1,5,a\n2,7,b\n4,1,a\nSume,14,\n":    nil,
		"x,z,y\n1,5,a\n2,7,b\n4,1,a\nTotal,13,\n":   {1, 5, 2, 7, 4, 1},
		"x,z,y\n3,5,a\n3,7,b\n4,6,a\n10,18,Summe\n": {3, 5, 3, 7, 4, 6},
	} {
		d, err := Load(t.Context(), Options{Data: save(t, "f", text), Target: []string{"y"}})
		if want == nil && err == nil || want != nil && (err != nil || !slices.Equal(d.Rows.Inputs, want)) {
			t.Errorf("%q: got %v (%v), want %v", text, d, err, want)
		}
	}
}

func TestATestFileKeepsTheThousandsSeparator(t *testing.T) {
	d := load(t, Options{Data: save(t, "f", "x;y\n1.234;2,5\n800;1\n7;3\n"), TestData: save(t, "g", "x;y\n1.250;2\n"), Target: []string{"y"}})
	if want := []float64{1234, 800, 7, 1250}; !slices.Equal(d.Rows.Inputs, want) || d.Schema.Inputs[0].Thousands != "." {
		t.Errorf("got %v and %+v, want %v", d.Rows.Inputs, d.Schema.Inputs, want)
	}
}

func TestTheLastRowCanSettleTheDecimalMark(t *testing.T) {
	text := "x\ty\n" + strings.Repeat("1.000\ta\n7\tb\n", 20_000) + "2,5\ta\n"
	if d := load(t, Options{Data: save(t, "f", text), Target: []string{"y"}}); d.Rows.Inputs[0] != 1000 {
		t.Errorf("1.000 became %v", d.Rows.Inputs[0])
	}
}

func TestRefusals(t *testing.T) {
	y := []string{"y"}
	for _, c := range []struct {
		text            string
		o               Options
		parameter, want string
	}{
		{"x,y\n1,a\n12 cm,b\n2,a\n", Options{Target: y}, "data", `f:3: column "x" holds numbers, but this cell is "12 cm"`},
		{"x,y\n1.5,a\n" + strings.Repeat("low,b\n", 9) + "2.5,a\n", Options{Target: y}, "data", `f:3: column "x" holds numbers`},
		{"x,y\n1,a\n" + strings.Repeat("1,a\n-inf,b\n", 9), Options{Target: y}, "data", `f:4: column "x" holds "-inf", which is infinite`},
		{"x,y\n7,a\nTRUE,b\n1,a\n", Options{Target: y}, "data", `f:3: column "x" holds numbers, but this cell is "TRUE"; add numbers: ["x"]`},
		{"x,y\n1,0.5\n2,1e999\n3,1\n", Options{Target: y}, "data", `f:3: column "y" holds "1e999", which is infinite`},
		{"x,y\n7,a\n\"1,234\",b\n", Options{Target: y}, "data", `f:3: in column "x", the comma in "1,234" may be`},
		{"x,y\n$7,a\n€7,b\n", Options{Target: y}, "data", `f:3: column "x" mixes units`},
		{"x,y\n7,a\n7%,b\n", Options{Target: y}, "data", `f:3: column "x" mixes percentages`},
		{"x,y,z\n" + strings.Repeat("1,1,0\n2,0,1\n", 99) + "3,1,1\n", Options{Target: []string{"y", "z"}}, "", "f:200: to be classes"},
		{"x,y\n", Options{Target: y}, "", "no rows of data"},
		{"x,y\n1,a\n2,A\n", Options{Target: y}, "target", `only one class, "a"`},
		{"x,y\n1,\n2,\n", Options{Target: y}, "target", "empty in every row"},
		{"x,y\n1,5\n2,5\n", Options{Target: y, Task: record.Regression}, "target", "is 5 in every row"},
		{"x,y\n1,a\n2,b\n", Options{Target: y, Task: record.Regression}, "task", "cannot be regression"},
		{"x,y\n1,a\n2,b\n", Options{}, "data", `the columns are "x" and "y"`},
		{"size,y\n1,a\n2,b\n", Options{Target: []string{"sise"}}, "target", `did you mean "size"?`},
		{"x,y\n1,a\n2,b\n", Options{Target: y, Ignore: []string{"3"}}, "ignore", "there is no column 3"},
		{"x,y\n1,a\n2,b\n", Options{Target: y, Ignore: y}, "ignore", "is a target"},
		{"x,y\n1,a\n2,b\n", Options{Target: []string{"y", "2"}}, "target", "twice"},
		{"x,y\n1,a\n2,b\n", Options{Target: y, Ignore: []string{"x"}}, "data", "no column is left as an input"},
		{rowsOf("x,y", 9000, func(i int) string { return fmt.Sprint("1,c", i%3000) }), Options{Target: y}, "target", "more than 1000 different"},
		{"9000000 99 1\n" + strings.Repeat("1 ", 100) + "\n", Options{}, "", "more than 500000000 cells"},
	} {
		c.o.Data = save(t, "f", c.text)
		_, err := Load(t.Context(), c.o)
		parameter := ""
		if option, ok := errors.AsType[*OptionError](err); ok {
			parameter = option.Parameter
		}
		if !fault.IsInput(err) || parameter != c.parameter || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v for %q, want %q for %q", c.text, err, parameter, c.want, c.parameter)
		}
	}
}

func TestSeparateFiles(t *testing.T) {
	o := Options{Target: []string{"y"}, Data: save(t, "a", "x,c,y\n1.5,red,no\n2,blue,\n3,red,yes\n"), TestData: save(t, "b", "Y;X;C\nYes.;4,5;green\nmaybe;5;RED\n")}
	d := load(t, o)
	if got, want := fmt.Sprint(d.Schema.Inputs[1].Categories, d.Schema.Classes, *d.Rows, d.Declared, d.Separate, d.RowNumber(2)),
		"[blue green red] [maybe no yes] {4 [1.5 2 3 2 4.5 1 5 2] true [] <nil> [1 2 2 0] []} [[0 1] [] [2 3]] [false false true] 1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantNote(t, d, `No row of a has the class "maybe"`)

	for text, want := range map[string]string{
		"x,y\n1,no\n": `needs the column "c"`, "x,c,y,z\n1,red,no,2\n": `column "z" is not in`, "1,red\n2,red\n": "has 2 columns", "x,c,y\n1,red,\n": `no row has a value for "y"`,
	} {
		o.TestData = save(t, "b", text)
		if _, err := Load(t.Context(), o); !fault.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}

	d = load(t, Options{Data: save(t, "a", "1 2:5\n0 1:4\n"), ValidationData: save(t, "b", "1 0:7 3:8\n")})
	if got, want := fmt.Sprint(d.Rows.Inputs), "[0 5 0 0 4 0 0 0 0 0 7 8]"; got != want {
		t.Errorf("LIBSVM files with other indices give %s, want %s", got, want)
	}
}

func TestARFFDeclarations(t *testing.T) {
	d := load(t, Options{Target: []string{"y"}, Data: save(t, "f", `@relation r
@attribute flag {0,1}
@attribute level {1,2,3}
@attribute allele {a,A}
@attribute y {1,2,3.5}
@data
0,1,a,1
1,3,A,3.5
`)})
	if got, want := fmt.Sprint(brief(d.Schema.Inputs), d.Schema.Classes), "[flag 1 [] level 2 [1 3] allele 3 [A a]] [1 3.5]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBuiltins(t *testing.T) {
	xor := load(t, Options{Data: "xor"})
	if got, want := fmt.Sprint(*xor.Rows, xor.Declared), "{4 [0 0 0 1 1 0 1 1] true [] <nil> [0 1 1 0] []} [[0 1 2 3] [0 1 2 3] [0 1 2 3]]"; got != want {
		t.Errorf("xor is %s", got)
	}
	iris, tutorial := load(t, Options{Data: "iris"}), load(t, Options{Data: "iris-tutorial"})
	if iris.Info.Rows != 150 || iris.Info.Inputs != 4 || iris.Info.Classes != 3 || iris.Rows.Inputs[0] != 5.1 || iris.Declared[0] != nil {
		t.Errorf("iris is %+v", iris.Info)
	}
	all := slices.Sorted(slices.Values(slices.Concat(tutorial.Declared[:]...)))
	if len(slices.Compact(all)) != 150 || all[0] != 0 || math.Abs(slices.Max(tutorial.Rows.Inputs)-0.975) > 1e-12 {
		t.Errorf("iris-tutorial has the rows %v, with values up to %v", all, slices.Max(tutorial.Rows.Inputs))
	}
}

func TestHashFollowsTheContent(t *testing.T) {
	hashes := map[string]bool{}
	for _, text := range []string{"x,y\n1,a\n2,b\n", "x,y\n1,b\n2,a\n", "x,y\n2,b\n1,a\n", "x,y\n1,a\n2.0001,b\n", "x,y\n1,a\n?,b\n", "x,y\np,a\nq,b\n", "x,y\n0,a\n1,b\n"} {
		hashes[load(t, Options{Data: save(t, "f", text), Target: []string{"y"}}).Info.Hash] = true
	}
	if len(hashes) != 7 {
		t.Errorf("7 tables have %d hashes", len(hashes))
	}
}

func TestLoadIsCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Load(ctx, Options{Data: "iris"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
