package coding

import "runexp/internal/exact"

// A TargetScaling relates a net's output y to the value y · Unit + Center.
type TargetScaling struct {
	Center float64 `json:"center"`
	Unit   float64 `json:"unit"`
	// Log says that this value is the natural logarithm of the target.
	Log bool `json:"log,omitempty"`
}

// fitTargets scales the targets of a regression task.
func fitTargets(columns []Column, rows *Rows, training []int32, o Options) []TargetScaling {
	all := make([]TargetScaling, len(columns))
	for i, t := range tallies(columns, ViewOf(rows.Targets, len(columns)), training) {
		if o.LogTargets {
			logs := column(ViewOf(rows.Targets, len(columns)), i, training)
			for j, x := range logs {
				logs[j] = exact.Log(x)
			}
			t = tallyOf(logs)
		}
		all[i] = TargetScaling{Unit: 1, Log: o.LogTargets}
		mean, deviation := t.moments(len(training))
		if o.Standard {
			all[i].Center = mean
		}
		if o.Standard && deviation > 0 {
			all[i].Unit = deviation
		}
	}
	return all
}

// scale returns the output that stands for a value. With Log, that is −∞ for a value that is not positive.
func (t *TargetScaling) scale(value float64) float64 {
	if t.Log {
		value = exact.Log(max(value, 0))
	}
	return (value - t.Center) / t.Unit
}

// gatherTargets writes the net's targets for the picked rows, one after another.
func (s *Scaling) gatherTargets(rows *Rows, picked []int32, targets []float32) {
	if outputs := len(s.Targets); outputs > 0 {
		for i, row := range picked {
			for j := range s.Targets {
				targets[i*outputs+j] = float32(s.Targets[j].scale(rows.Targets[int(row)*outputs+j]))
			}
		}
	} else if len(picked) > 0 {
		clear(targets)
		outputs = len(targets) / len(picked)
		for i, row := range picked {
			targets[i*outputs+int(rows.Class[row])] = 1
		}
	}
}

// Restore turns any number of rows of a net's outputs into scores, or values in the targets' own units.
func (s *Scaling) Restore(outputs []float32, values []float64) {
	for i, y := range outputs {
		values[i] = float64(y)
	}
	for j, t := range s.Targets {
		for i := j; i < len(outputs); i += len(s.Targets) {
			values[i] = float64(values[i]*t.Unit) + t.Center
			if t.Log {
				values[i] = exact.Exp(values[i])
			}
		}
	}
}

// TargetUnits returns each target's Unit, or nil where the targets are not standardised.
func (s *Scaling) TargetUnits() []float64 {
	if !s.Standard || len(s.Targets) == 0 {
		return nil
	}
	units := make([]float64, len(s.Targets))
	for i, t := range s.Targets {
		units[i] = t.Unit
	}
	return units
}
