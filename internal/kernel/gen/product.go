package main

import (
	"fmt"

	"runexp/internal/kernel/coef"
)

// A productForm says how a product reads its factors.
type productForm struct {
	name  string
	loadA op
	// looksAhead prefetches the next block's parts of A and C.
	looksAhead bool
	// picks finds B's rows through a list of places.
	picks bool
}

var productForms = []productForm{
	{name: "lanes", loadA: opLoadVector},
	{name: "broadcast", loadA: opBroadcast},
	{name: "ahead", loadA: opBroadcast, looksAhead: true},
	{name: "picked", loadA: opBroadcast, picks: true},
}

// products returns the forms of the matrix product, for every block of the result that has a kernel.
func products(t target) []description {
	var all []description
	for m := 1; m <= coef.BlockSide; m++ {
		for n := 1; n <= coef.BlockSide && coef.HasBlock(m, n, t.vectors); n++ {
			for _, form := range productForms {
				if !form.looksAhead || coef.CanLookAhead(m, n) {
					all = append(all, description{fmt.Sprintf("%s%dx%d", form.name, m, n), func(k *kernel) { product(k, m, n, form) }})
				}
			}
		}
	}
	return all
}

// blockBytes is the size of an entry in the list of blocks: the addresses of its parts of A, B and C.
const blockBytes = 24

// product computes each of a list of m × n blocks. The list, which Go plans, stands in for all outer loops.
func product(k *kernel, m, n int, form productForm) {
	blocks := k.arg(pointer(0))
	aRows := k.multiples(k, k.arg("args_aRow"), m)
	var bColumns []address
	if !form.picks {
		bColumns = k.multiples(k, k.arg("args_bColumn"), n)
	}
	k.repeat(k.arg("args_width"), func() {
		sums := make([]value, m*n)
		eachSum := func(block int, do func(sum value, at address)) {
			c := k.loadScalar(opLoad, address{base: blocks, offset: blockBytes*block + 16})
			columns := k.multiples(k, k.arg("args_cColumn"), n)
			for i := range m {
				for j := range n {
					do(sums[i*n+j], from(c, columns[j]))
				}
				k.addArg(c, "args_stride")
			}
		}
		for i := range sums {
			sums[i] = k.zero(1)
		}
		fresh := k.newLabel()
		k.jumpBelow(k.arg("args_accumulate"), 1, fresh)
		eachSum(0, func(sum value, at address) { sum.read(opLoadVector, at) })
		k.place(fresh)
		if form.looksAhead {
			eachSum(1, func(_ value, at address) { k.emit(instruction{op: opPrefetch, at: at}) })
		}

		a, b := k.loadScalar(opLoad, address{base: blocks}), k.loadScalar(opLoad, address{base: blocks, offset: 8})
		var nextA, places *register
		if form.picks {
			picks := k.arg(pointer(1))
			b = k.sum(k.loadScalar(opLoad, address{base: b}), k.loadScalar(opLoad, address{base: picks}))
			places = k.loadScalar(opLoad, address{base: picks, offset: 8})
			k.addArg(places, "args_bRow")
		}
		if form.looksAhead {
			nextA = k.loadScalar(opLoad, address{base: blocks, offset: blockBytes})
		}
		k.repeat(k.arg("args_rows"), func() {
			if form.looksAhead {
				k.emit(instruction{op: opPrefetch, at: address{base: nextA, offset: 60}})
				k.addArg(nextA, "args_aColumn")
			}
			row := make([]value, n)
			if form.picks {
				whole := k.newValue(n).read(opLoadVector, address{base: b, index: k.loadScalar(opLoadIndex, address{base: places}), scale: 4})
				for j := range row {
					row[j] = whole.vector(j)
				}
				k.advance(places, 4)
			} else {
				for j := range row {
					row[j] = k.newValue(1).read(opLoadVector, from(b, bColumns[j]))
				}
				k.addArg(b, "args_bRow")
			}
			for i := range m {
				x := k.newValue(1).read(form.loadA, from(a, aRows[i]))
				for j := range row {
					sums[i*n+j].addProduct(x, row[j])
				}
			}
			k.addArg(a, "args_aColumn")
		})

		eachSum(0, value.write)
		k.advance(blocks, blockBytes)
	})
}
