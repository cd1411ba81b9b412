package model

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"runexp/internal/data/coding"
	"runexp/internal/fault"
	"runexp/internal/testenv"
	"runexp/nn"
)

func init() { testenv.SeedProperties() }

// price is worked out by hand: with z = (area − 80) / 20 and h = relu(z + town − 1), the net's
// output is z + 2 h + 0.5 country + 0.25, in units of 1000 around 5000.
func price(t rapid.TB) *Model {
	m, err := New(
		coding.Schema{
			Header: true, Columns: 4,
			Inputs:  []coding.Column{{Name: "area", Position: 2}, {Name: "place", Position: 3, Categories: []string{"town", "country", "sea"}}},
			Targets: []coding.Column{{Name: "price", Position: 4}},
		},
		&coding.Scaling{
			Standard: true,
			Inputs:   []coding.InputScaling{{Mean: 80, Center: 80, Factor: 0.05}, {Shares: []float64{0.75, 0.25, 0}}},
			Targets:  []coding.TargetScaling{{Center: 5000, Unit: 1000}},
		},
		&nn.Net{
			Inputs: 4, Hidden: []int{1}, Outputs: 1, Activation: nn.ReLU, Output: nn.Linear, Shortcuts: true,
			Layers: [][]float32{{1, 1, 0, 9, -1}, {1, 0, 0.5, 9, 2, 0.25}},
		})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func checkPrices(t *testing.T, m *Model) {
	t.Helper()
	for cells, want := range map[[2]string]float64{
		{"120", "town"}:      11250,
		{"1.2e2", " Town "}:  11250,
		{"60", "country"}:    4750,
		{"", "town"}:         5250,
		{"100", "NA"}:        7875,
		{"100", "sea"}:       6250,
		{"100", "the hills"}: 6250,
	} {
		got := []float64{0}
		if err := m.Predict(cells[:], got); err != nil || got[0] != want {
			t.Errorf("Predict(%q) = %v, %v; want %g", cells, got, err, want)
		}
	}
}

func TestPredictFromManyGoroutines(t *testing.T) {
	m := price(t)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range 200 {
				checkPrices(t, m)
			}
		})
	}
	group.Wait()
}

func TestPredictRefuses(t *testing.T) {
	for want, cells := range map[string][]string{
		`column "area" holds numbers, but this cell is "12 cm"`: {"12 cm", "town"},
		`this cell is "1,234"`: {"1,234", "town"},
		`this cell is "inf"`:   {"inf", "town"},
		`this cell is "1e999"`: {"1e999", "town"},
		"got 1 cells":          {"1"},
	} {
		if err := price(t).Predict(cells, make([]float64, 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Predict(%q): got %v, want %q", cells, err, want)
		}
	}
}

func TestPredictAllocatesNothing(t *testing.T) {
	m, outputs := price(t), make([]float64, 1)
	cells, values := []string{"72.5", "country"}, []float64{math.NaN(), 1}
	// The fewest of several counts, since the race detector makes a sync.Pool drop items at random.
	fewest := math.Inf(1)
	for range 100 {
		fewest = min(fewest, testing.AllocsPerRun(1, func() {
			_ = m.Predict(cells, outputs)
			m.PredictRows(values, outputs)
		}))
	}
	if fewest != 0 {
		t.Errorf("%g allocations", fewest)
	}
}

func TestManyRowsEqualSingleRows(t *testing.T) {
	m := price(t)
	var rows []float64
	for i := range 2*m.tile + 3 {
		rows = append(rows, float64(i)/3, float64(i%3))
	}
	all, one := make([]float64, len(rows)/2), make([]float64, 1)
	m.PredictRows(rows, all)
	for i, want := range all {
		if m.PredictRows(rows[2*i:2*i+2], one); one[0] != want {
			t.Fatalf("row %d gives %g alone, and %g among others", i, one[0], want)
		}
	}
}

func TestBestIsTheFirstLargest(t *testing.T) {
	if got := Best([]float64{0.1, 0.4, 0.4, 0.1}); got != 1 {
		t.Errorf("got %d", got)
	}
}

func TestPredictingImportsLittle(t *testing.T) {
	out, err := exec.Command(testenv.Program(t, "go"), "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", ".").Output()
	if err != nil || !bytes.Contains(out, []byte("runexp/nn\n")) {
		t.Fatalf("go list: %v\n%s", err, out)
	}
	allowed := regexp.MustCompile(`^(runexp/(nn|internal/(exact|fault|interrupt|kernel|pages|random|data/coding)|experiment/model)|golang.org/x/(sys|sync|text))(/|$)`)
	for path := range strings.FieldsSeq(string(out)) {
		if !allowed.MatchString(path) {
			t.Errorf("predicting imports %s", path)
		}
	}
}

func version1(t *testing.T) string { return stored(t, "version1.json") }

func stored(t *testing.T, name string) string {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r", "")
}

func TestVersion1(t *testing.T) {
	var generic any
	if err := json.Unmarshal([]byte(version1(t)), &generic); err != nil {
		t.Fatal(err)
	}
	sorted, _ := json.Marshal(generic)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(version1(t))
	for name, text := range map[string]string{
		"as written":       version1(t),
		"from Windows":     "\ufeff" + strings.ReplaceAll(version1(t), "\n", "\r\n"),
		"UTF-16":           utf16,
		"with sorted keys": string(sorted),
		"without checksum": regexp.MustCompile(`"checksum.*`).ReplaceAllString(version1(t), ""),
	} {
		m, err := Read(strings.NewReader(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		checkPrices(t, m)
	}
}

func TestSavedBitsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := price(t)
		weight := rapid.Map(rapid.Uint32(), math.Float32frombits).Filter(func(w float32) bool { return finite(float64(w)) })
		m.net.Layers[1] = rapid.SliceOfN(weight, 6, 6).Draw(t, "weights")
		m.scaling.Inputs[0].Center = rapid.Float64().Draw(t, "center")
		m.schema.Inputs[0].Name = rapid.String().Draw(t, "name")
		m.schema.Targets[0].Name = "not UTF-8: \xff"
		text, err := m.JSON()
		if err != nil {
			t.Fatal(err)
		}
		back, err := Read(bytes.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		sameBits := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }
		if !slices.EqualFunc(back.net.Layers[1], m.net.Layers[1], sameBits) || !reflect.DeepEqual(back.scaling, m.scaling) || !reflect.DeepEqual(back.schema.Inputs, m.schema.Inputs) {
			t.Fatalf("it read back otherwise:\n%s", text)
		}
	})
}

func TestBadModels(t *testing.T) {
	good := version1(t)
	edit := func(old, with string) string {
		if !strings.Contains(good, old) {
			t.Fatalf("the model has no %q", old)
		}
		return strings.Replace(good, old, with, 1)
	}
	for _, c := range [][2]string{
		{"", "is empty"},
		{good[:len(good)/2], "ends early"},
		{"area,place\n1,town\n", "model.json:1: not a model"},
		{`{"name": "another file"}`, "not a model"},
		{`[1, 2]`, "not a model"},
		{good + good, "more text follows"},
		{edit(`"version": 1,`, `"version": 3, "new": [], "net": 3,`), "format version 3, and this runexp reads up to version 2"},
		{edit(`"version": 1,`, ""), `no valid "version"`},
		{edit(`"version": 1,`, "\"version\": 1,\n<<<<<<< HEAD"), "model.json:4: not a model, or a damaged one"},
		{edit(`"factor"`, `"factr"`), `unknown field "factr"`},
		{edit(`[0.25]`, `[0.26]`), `does not match its "checksum"`},
		{edit(`[0.25]`, `[null]`), `does not match its "checksum"`},
		{edit(`"town"`, `"city"`), `does not match its "checksum"`},
		{edit(`[0.25]`, `[1e39]`), `"weights" cannot hold this number 1e39`},
		{edit(`[0.25]`, `[0.25, 1]`), "layer 2 has 1 units, but its row 6 has 2 weights"},
		{edit(`[0.5],`, ""), "layer 2"},
		{edit(`"relu"`, `"swish"`), `"swish"`},
		{edit(`"inputs": 4`, `"inputs": 4000000000`), "but the columns need 4 and 1"},
		{edit(`"position": 2`, `"position": 3`), "position 3, which is taken"},
		{edit(`"town",`, ""), "2 categories, but 3 shares"},
		{edit(`"unit": 1000`, `"unit": 0`), `the target "price" is out of range`},
	} {
		if _, err := Read(strings.NewReader(c[0])); !fault.IsInput(err) || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want bad input with %q", err, c[1])
		}
	}
}

// A model with any one byte changed or taken out is refused, or predicts as before.
func TestNoDamagePassesUnseen(t *testing.T) {
	good := version1(t)
	for i := range good {
		for _, with := range []string{"", "7", "-", string(good[i] ^ 1)} {
			if m, err := Read(strings.NewReader(good[:i] + with + good[i+1:])); err == nil {
				checkPrices(t, m)
			} else if !fault.IsInput(err) {
				t.Errorf("byte %d: %v is not bad input", i, err)
			}
		}
	}
}

func BenchmarkPredict(b *testing.B) {
	m, cells, outputs := price(b), []string{"72.5", "country"}, make([]float64, 1)
	b.ReportAllocs()
	for b.Loop() {
		_ = m.Predict(cells, outputs)
	}
}
