package coding

// A View reads a table of numbers whose rows may hold further columns.
type View struct {
	values []float64
	stride int
	// places holds each column's place in a row, or is nil if the rows hold just those columns.
	places []int
	// sparse is nil unless values is the list of a sparse table.
	sparse *Sparse
}

// ViewOf returns the view of rows that hold just so many columns.
func ViewOf(values []float64, columns int) View { return View{values: values, stride: columns} }

// View returns the inputs, of which there are so many columns.
func (r *Rows) View(columns int) View {
	if r.Places == nil {
		return View{values: r.Inputs, stride: columns, sparse: r.Sparse}
	}
	return View{values: r.Inputs, stride: len(r.Inputs) / r.Len, places: r.Places}
}

// At returns one value.
func (v View) At(row int32, column int) float64 {
	if v.sparse != nil {
		return v.values[v.sparse.Place(int(row), column)]
	}
	return v.from(column)[int(row)*v.stride]
}

// column returns the values that some rows hold in a column.
func (v View) column(column int, rows []int32) []float64 {
	found := make([]float64, len(rows))
	if v.sparse != nil {
		for i, row := range rows {
			found[i] = v.values[v.sparse.Place(int(row), column)]
		}
		return found
	}
	values := v.from(column)
	for i, row := range rows {
		found[i] = values[int(row)*v.stride]
	}
	return found
}

// from returns the values of a dense table from a column's first on. Its others follow a stride apart.
func (v View) from(column int) []float64 {
	if v.places != nil {
		column = v.places[column]
	}
	return v.values[column:]
}

// Room returns the work space that [View.Row] needs.
func (v View) Room() []float64 {
	if v.sparse != nil {
		return make([]float64, v.stride)
	}
	return make([]float64, len(v.places))
}

// Row returns a row's values: in the table itself, or else in room.
func (v View) Row(row int32, room []float64) []float64 {
	if v.sparse != nil {
		return Expand(v.sparse, v.values, int(row), room)
	}
	whole := v.values[int(row)*v.stride:][:v.stride]
	if v.places == nil {
		return whole
	}
	for i, place := range v.places {
		room[i] = whole[place]
	}
	return room[:len(v.places)]
}

// CopyRows writes the values of some rows, which have so many columns, to dst, one row after another.
func (v View) CopyRows(dst []float64, rows []int32, columns int) {
	for i, row := range rows {
		own := dst[i*columns:][:columns]
		copy(own, v.Row(row, own))
	}
}
