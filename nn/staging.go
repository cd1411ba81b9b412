package nn

// This file chooses how a group's examples are staged: whole for each lane, once for several packs, or through a window.

// newFeed returns a pack's feed.
func (g *group) newFeed(lanes int) *feed {
	span := stagedFloats(g.form, g.kind.sizes)
	switch {
	case !g.fitsStaged(lanes):
		return newWindowedFeed(g.engine.kernels, g.form, g.kind.sizes, lanes)
	case g.sharesStaged(lanes):
		return newFeed(g.engine.kernels, g.form, g.kind.sizes, lanes, nil, 0)
	}
	room := g.engine.rooms.take(lanes * span)
	if lanes > 1 {
		clear(room) // A free lane would train on whatever was there.
	}
	return newFeed(g.engine.kernels, g.form, g.kind.sizes, lanes, room, span)
}

// fitsStaged reports whether a pack stages whole sets of examples.
func (g *group) fitsStaged(lanes int) bool {
	floats := stagedFloats(g.form, g.kind.sizes)
	if lanes > 1 && !g.shape.Fixed {
		return lanes*floats <= g.engine.packStagingFloats
	}
	return floats <= g.engine.packStagingFloats || g.repaysStaging && floats <= g.engine.runStagingFloats
}

// sharesStaged reports whether a pack's staged examples are those of the whole group, or of an ensemble.
func (g *group) sharesStaged(lanes int) bool {
	return g.shape.Fixed || lanes == 1 && g.kind.members > 1
}

// countPasses allows for some runs of one more task. A pass reads as many examples as the training set has.
// One staged copy serves the members of a run, or all runs if the source is fixed.
func (g *group) countPasses(c *Config, runs int) {
	k, rows := &g.kind, g.kind.sizes[Training]
	examples := k.epochExamples(rows)
	if k.watch == always {
		examples += k.sizes[k.monitored]
	}
	passes := float64(examples) / float64(rows) * float64(c.MaxEpochs) * float64(k.members*max(1, g.population))
	if g.shape.Fixed {
		g.passes += passes * float64(runs)
	} else {
		g.passes = max(g.passes, passes)
	}
	g.repaysStaging = g.passes > passesToRepay && (g.isFedSlowly() || g.partsOfUpdate() > 1)
}

// passesToRepay is the number of passes through a window that take as long as staging in new memory does.
const passesToRepay = 2

// isFedSlowly reports whether examples that come through a window would add much to the time of an update.
func (g *group) isFedSlowly() bool {
	const much = 0.2
	batch := g.kind.batch
	return g.windowTime(batch) > much*(g.passTime(1, batch, g.kind.method.rule != nil)-g.fetchTime(1, batch))
}
