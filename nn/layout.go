package nn

// This file chooses how many lanes a pack has and how many examples a tile has. No choice here can
// change a result, only the time that it takes, so rough models of a core and its caches will do.

const (
	firstCache  = 32 << 10 / 4 // floats
	secondCache = 768 << 10 / 4
	mostLanes   = 64
	// packFloats bounds the memory that a pack may spend on its lanes' weights and lists of rows.
	packFloats = 64 << 20 / 4
)

// wholeAndRest returns the sizes of the pieces of n: that of the whole ones, and that of the rest if there is one.
func wholeAndRest(n, piece int) []int {
	if n <= piece || n%piece == 0 {
		return []int{min(n, piece)}
	}
	return []int{piece, n % piece}
}

// tileSizes cuts examples into tiles. Where there are several, their size is a power of two, so
// that none straddles two blocks of a sum.
func tileSizes(f *form, lanes, examples int, trains bool) []int {
	floats := f.valueRows() * lanes
	if trains {
		floats *= 2
	}
	// A single tile is fetched only once, and its gradient needs no adding up.
	singleTile := 4 * firstCache
	if lanes == 1 {
		singleTile = 2 * firstCache
	}
	if examples <= windowRows && examples*floats <= singleTile {
		return []int{examples}
	}
	// Each tile reads all the weights, so a tile of a few examples would wait for those.
	size := 16
	if lanes == 1 && 64*floats <= 16*secondCache {
		size = 64
	}
	for size < windowRows && 2*size*floats <= max(firstCache, min(f.weights()*lanes, secondCache/2)) {
		size *= 2
	}
	return wholeAndRest(examples, size)
}

// lanesFor returns the size of the pack in which one worker best trains so many runs.
func (g *group) lanesFor(runs int) int {
	if g.kind.method.rule == nil {
		return 1
	}
	if g.engine.forcedLanes != 0 {
		return g.engine.forcedLanes
	}
	lanes, arrays := g.engine.kernels.Width, g.kind.arrays()
	fitsMemory := lanes*(g.form.weights()*(arrays+1)+2*g.kind.sizes[Training]) <= packFloats
	if lanes == 1 || !fitsMemory || g.epochTime(lanes) > float64(min(runs, lanes))*g.epochTime(1) {
		return 1
	}
	// Where an update is so short that it mostly waits for its own results, more lanes fill the gaps.
	update, examples := g.form.weights()*arrays+2*g.kind.batch*g.form.valueRows(), g.kind.sizes[Training]*g.form.rowWidth()
	if g.kind.epoch == Sample && g.kind.watch == always {
		rows := g.form.valueRows()
		if g.shape.Fixed { // The lanes share the inputs.
			rows -= g.form.inputs
		}
		update += g.kind.sizes[g.kind.monitored] * rows / 2
	}
	fitsCaches := func(lanes int) bool { return lanes*update <= firstCache && lanes*examples <= secondCache }
	for 2*lanes <= min(runs, mostLanes) && fitsCaches(2*lanes) {
		lanes *= 2
	}
	return lanes
}
