package main

import "slices"

func (in *instruction) registers() []*register {
	all := slices.Concat(in.src, in.temps, []*register{in.at.base, in.at.index, in.dst})
	return slices.DeleteFunc(all, func(r *register) bool { return r == nil })
}

// allocate binds every register to a real one by a linear scan, and reports whether there were enough.
func (k *kernel) allocate() bool {
	k.findLives()
	vectors, scalars := make([]*register, k.target().vectors), make([]*register, k.target().scalars)
	bind := func(r *register, freeAfter int, prefer []*register) bool {
		file := scalars
		if r.vector {
			file = vectors
		}
		r.real = slices.IndexFunc(file, func(held *register) bool { return held == nil || held.last <= freeAfter })
		for _, p := range prefer { // Taking over a dying source saves a copy in two-operand forms.
			if p.vector == r.vector && p.last <= freeAfter {
				r.real = p.real
			}
		}
		if r.real < 0 {
			return false
		}
		file[r.real] = r
		return true
	}
	for i, in := range k.code {
		for _, r := range in.temps {
			if !bind(r, i-1, nil) {
				return false
			}
		}
		if in.dst != nil && in.dst.first == i && !bind(in.dst, i, in.src) {
			return false
		}
	}
	return true
}

// findLives sets each register's first and last instruction. One that enters a loop lives to its end.
func (k *kernel) findLives() {
	seen := map[*register]bool{}
	for i, in := range k.code {
		for _, r := range in.registers() {
			if !seen[r] {
				seen[r], r.first = true, i
			}
			r.last = i
		}
	}
	for _, loop := range k.loops {
		for r := range seen {
			if r.first < loop[0] && r.last >= loop[0] {
				r.last = max(r.last, loop[1])
			}
		}
	}
}
