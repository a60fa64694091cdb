package tabular

// contentSize returns about the bytes that the rows take besides their own fields: strings, and the items of lists.
func (v *Vector) contentSize() int64 {
	const perItem = 16
	size := v.textSize()
	for _, child := range v.Children {
		if child != nil {
			size += child.contentSize()
		}
		if child != nil && len(v.Offsets) > 0 {
			size += perItem * int64(child.Len)
		}
	}
	return size
}

// weight returns about the bytes of the vector with its strings and boxed values.
func (v *Vector) weight() int64 {
	const perVector, perValue = 256, 12
	size := perVector + v.textSize()
	if v.entries() > 0 || len(v.Offsets) > 0 {
		size += perValue * int64(v.Len)
	}
	for row := 0; row < v.Len && v.isBoxed(); row++ {
		size += weightOf(v.Values[v.entry(row)])
	}
	for _, child := range v.Children {
		if child != nil {
			size += child.weight()
		}
	}
	return size
}

// textSize returns the bytes of the rows' strings. A dictionary of short strings counts as none, which spares a look at each row.
func (v *Vector) textSize() int64 {
	const short = 48
	size := 0
	switch {
	case !v.isDictionary():
		for _, s := range v.Strings {
			size += len(s)
		}
	case len(v.Strings) > 0 && (v.Longest == 0 || v.Longest > short):
		for row, entry := range v.Index {
			size += len(v.Strings[entry]) * oneIf(!v.isNull(row))
		}
	}
	return int64(size)
}

// weightOf is [Vector.weight] for a value of a [Row].
func weightOf(value any) int64 {
	size := int64(16)
	switch v := value.(type) {
	case string:
		size += int64(len(v))
	case []byte:
		size += int64(len(v))
	case []any:
		for _, item := range v {
			size += weightOf(item)
		}
	case map[string]any:
		for key, item := range v {
			size += weightOf(key) + weightOf(item)
		}
	case Row:
		size += weightOf(v.Values)
	}
	return size
}
