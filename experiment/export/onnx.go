package export

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"runexp/experiment/model"
	"runexp/internal/data/coding"
	"runexp/nn"
)

// producerName is the field of a ModelProto that names the program which wrote it.
const producerName, producer = 2, "runexp"

// ONNX returns the model as an ONNX file. Its inputs are "numbers" and "texts", as far as the model
// has such columns. Its outputs are "outputs" and, in a classification task, "class".
func ONNX(m *model.Model) []byte {
	numbers, texts := columns(m)
	g := &graph{message: message{}.text(graphName, "runexp")}
	g.answer(m, g.members(m.Net(), g.inputs(m.Scaling(), numbers, texts)))

	// A model asks for no newer runtime than it needs. RegexFullMatch came with operator set 20.
	irVersion, operatorSet := 7, 13
	if len(texts) > 0 {
		irVersion, operatorSet = 9, 20
	}
	const modelIR, modelGraph, opsetImport, opsetVersion, metadata, key, value = 1, 7, 8, 2, 14, 1, 2
	file := message{}.integer(modelIR, irVersion).text(producerName, producer).nested(modelGraph, g.message).
		nested(opsetImport, message{}.integer(opsetVersion, operatorSet))
	for i, list := range [][]string{names(numbers), names(texts), outputNames(m.Schema())} {
		text, _ := json.Marshal(list) // a list of strings always has a JSON form
		file = file.nested(metadata, message{}.text(key, []string{"numbers", "texts", "outputs"}[i]).nested(value, text))
	}
	return file
}

// A part is a matrix whose columns are some of the net's inputs.
type part struct {
	tensor string
	inputs []int
}

func span(first, n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = first + i
	}
	return list
}

// inputs turns the raw values into the net's inputs, as [coding.Coder.Apply] does.
func (g *graph) inputs(s *coding.Scaling, numbers, texts []column) string {
	var parts []part
	if len(numbers) > 0 {
		g.declare(graphInput, "numbers", typeDouble, len(numbers))
		z, present := g.scale("numbers", s, numbers)
		parts = append(parts, part{g.soften(z, s.SoftBound), each(numbers, func(c column) int { return c.input })})
		parts = slices.Concat(parts, g.flags(present, numbers), g.bins(z, numbers))
	}
	if len(texts) > 0 {
		g.declare(graphInput, "texts", typeString, len(texts))
	}
	for i, c := range texts {
		text := g.pick("texts", int64(i))
		coded := g.apply("Where", g.match(text, missingRule(c.cells)), vector(g, c.perCategory(c.scaling.Imputed)), g.oneHot(text, c))
		parts = append(parts, part{coded, span(c.input, len(c.cells.Categories))})
	}

	order := make([]int64, s.Width())
	for at, input := range slices.Concat(each(parts, func(p part) []int { return p.inputs })...) {
		order[input] = int64(at)
	}
	joined := g.join(each(parts, func(p part) string { return p.tensor })...)
	if slices.IsSorted(order) {
		return joined
	}
	return g.pick(joined, order...)
}

// scale returns the scaled numbers, and whether each is present.
func (g *graph) scale(x string, s *coding.Scaling, numbers []column) (z, present string) {
	perColumn := func(f func(c *coding.InputScaling) float64) string {
		return vector(g, each(numbers, func(c column) float64 { return f(c.scaling) }))
	}
	mean := perColumn(func(c *coding.InputScaling) float64 { return c.Mean })
	wild := perColumn(func(c *coding.InputScaling) float64 { return cmp.Or(c.Wild, math.Inf(1)) })
	present = g.apply("LessOrEqual", g.apply("Abs", g.apply("Sub", x, mean)), wild) // false for NaN
	for _, codes := range codeRows(numbers) {
		present = g.apply("And", present, g.apply("Not", g.apply("Equal", x, vector(g, codes))))
	}
	z = g.apply("Sub", g.apply("Where", present, x, mean), perColumn(func(c *coding.InputScaling) float64 { return c.Center }))
	z = g.apply("Mul", z, perColumn(func(c *coding.InputScaling) float64 { return c.Factor }))
	z = g.apply("Min", z, perColumn(s.Largest))
	return g.apply("Max", z, perColumn(func(c *coding.InputScaling) float64 { return -s.Largest(c) })), present
}

// codeRows returns the first code for a missing cell of each column, then the second, and so on. NaN fills the gaps.
func codeRows(numbers []column) (rows [][]float64) {
	for i, c := range numbers {
		for k, code := range c.cells.Codes {
			if k == len(rows) {
				rows = append(rows, slices.Repeat([]float64{math.NaN()}, len(numbers)))
			}
			rows[k][i] = code
		}
	}
	return rows
}

func (g *graph) soften(z string, bound float64) string {
	if bound > 0 {
		ratio := g.apply("Div", g.apply("Mul", z, z), scalar(g, bound*bound))
		z = g.apply("Div", z, g.apply("Sqrt", g.apply("Add", ratio, scalar(g, 1.0))))
	}
	return g.cast(z, typeFloat)
}

func (g *graph) flags(present string, numbers []column) []part {
	var picked []int64
	var ifPresent, ifMissing []float32
	var inputs []int
	for i, c := range numbers {
		if f := c.scaling.Flag; f != nil {
			picked, inputs = append(picked, int64(i)), append(inputs, c.input+1)
			ifPresent, ifMissing = append(ifPresent, f.Present), append(ifMissing, f.Missing)
		}
	}
	if picked == nil {
		return nil
	}
	return []part{{g.apply("Where", g.pick(present, picked...), vector(g, ifPresent), vector(g, ifMissing)), inputs}}
}

func (g *graph) bins(z string, numbers []column) []part {
	var picked []int64
	var all []coding.Bin
	for i, c := range numbers {
		picked = append(picked, slices.Repeat([]int64{int64(i)}, len(c.scaling.Bins))...)
		all = append(all, c.scaling.Bins...)
	}
	if all == nil {
		return nil
	}
	x := g.apply("Sub", g.pick(z, picked...), vector(g, each(all, func(b coding.Bin) float64 { return b.From })))
	x = g.apply("Div", x, vector(g, each(all, func(b coding.Bin) float64 { return b.To - b.From })))
	x = g.cast(g.apply("Clip", x, scalar(g, 0.0), scalar(g, 1.0)), typeFloat)
	x = g.apply("Sub", x, vector(g, each(all, func(b coding.Bin) float32 { return b.Mean })))
	return []part{{x, span(numbers[0].firstBin, len(all))}}
}

func (g *graph) match(text string, r rule) string {
	return g.applyWith("RegexFullMatch", textAttribute("pattern", r.regexp()), text)
}

func (g *graph) oneHot(text string, c column) string {
	rules := categoryRules(c.cells.Categories)
	matches := g.cast(g.join(each(rules, func(r rule) string { return g.match(text, r) })...), typeFloat)
	first := g.applyWith("ArgMax", integerAttribute("axis", 1), matches)
	found := g.applyWith("GatherElements", integerAttribute("axis", 1), matches, first)

	ruleOf := make([]int64, len(c.cells.Categories))
	for i, r := range rules {
		ruleOf[r.value] = int64(i)
	}
	hot := g.apply("Equal", first, vector(g, ruleOf))
	seen := g.applyWith("Gather", integerAttribute("axis", 0), vector(g, each(rules, func(r rule) float32 { return float32(c.saw(r.value)) })), first)
	coded := g.apply("Where", hot, vector(g, c.perCategory(c.scaling.Present)), vector(g, c.perCategory(c.scaling.Absent)))
	isKnown := g.apply("Greater", g.apply("Mul", found, seen), scalar(g, float32(0)))
	return g.apply("Where", isKnown, coded, vector(g, c.perCategory(c.scaling.Unknown)))
}

// members returns the mean of the outputs of a net's members.
func (g *graph) members(n *nn.Net, x string) string {
	sum := g.layers(n, n.Layers, x)
	if len(n.Others) == 0 {
		return sum
	}
	for _, layers := range n.Others {
		sum = g.apply("Add", sum, g.layers(n, layers, x))
	}
	return g.apply("Div", sum, scalar(g, float32(1+len(n.Others))))
}

func (g *graph) layers(n *nn.Net, weights [][]float32, x string) string {
	for l, units := range n.Hidden {
		y := g.layer(x, weights[l], units, n.Activation)
		if n.Shortcuts {
			y = g.join(x, y)
		}
		x = y
	}
	return g.layer(x, weights[len(n.Hidden)], n.Outputs, n.Output)
}

// layer takes the biases as the weights of a first input of 1, so that runtimes sum in the order of
// training. Gemm adds them last, which rounds visibly otherwise on large unscaled inputs.
func (g *graph) layer(x string, weights []float32, units int, f nn.Function) string {
	biases := len(weights) - units
	x = g.apply("Pad", x, vector(g, []int64{0, 1, 0, 0}), scalar(g, float32(1)))
	x = g.apply("MatMul", x, constant(g, slices.Concat(weights[biases:], weights[:biases]), len(weights)/units, units))
	switch f {
	case nn.Linear:
		return x
	case nn.UnitTanh:
		return g.apply("Sigmoid", g.apply("Add", x, x))
	}
	return g.apply(map[nn.Function]string{
		nn.Tanh: "Tanh", nn.ReLU: "Relu", nn.Sigmoid: "Sigmoid", nn.Softsign: "Softsign", nn.Softmax: "Softmax",
	}[f], x)
}

// answer turns the net's outputs into scores and a class, or into values in the targets' units.
func (g *graph) answer(m *model.Model, y string) {
	g.declare(graphOutput, "outputs", typeDouble, m.Outputs())
	if targets := m.Scaling().Targets; len(targets) > 0 {
		units := vector(g, each(targets, func(t coding.TargetScaling) float64 { return t.Unit }))
		centers := vector(g, each(targets, func(t coding.TargetScaling) float64 { return t.Center }))
		values := g.apply("Add", g.apply("Mul", g.cast(y, typeDouble), units), centers)
		last := "Identity"
		if targets[0].Log {
			last = "Exp"
		}
		g.node("outputs", last, []string{values})
		return
	}
	scores := g.node("outputs", "Cast", []string{y}, integerAttribute("to", typeDouble))
	g.declare(graphOutput, "class", typeString)
	best := g.largest(y)
	if m.Decision() != nil {
		best = g.decide(m, scores)
	}
	g.node("class", "Gather", []string{vector(g, m.Schema().Classes), best})
}

// largest returns the index of the first of each row's largest values.
func (g *graph) largest(x string) string {
	return g.node(g.newName("ArgMax"), "ArgMax", []string{x}, integerAttribute("axis", 1), integerAttribute("keepdims", 0))
}

// decide returns each row's class, as [coding.Decision.Choose] does.
func (g *graph) decide(m *model.Model, scores string) string {
	shares := vector(g, divisors(m))
	canWin := g.apply("Greater", shares, scalar(g, 0.0))
	best := g.largest(g.apply("Where", canWin, g.apply("Div", scores, shares), scalar(g, math.Inf(-1))))
	cutoff := m.Decision().Cutoff
	if cutoff == nil {
		return best
	}
	class := scalar(g, int64(cutoff.Class))
	score := g.applyWith("Gather", integerAttribute("axis", 1), scores, class)
	return g.apply("Where", g.apply("GreaterOrEqual", score, scalar(g, cutoff.At)), class, best)
}
