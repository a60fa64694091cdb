package incremental

import (
	"slices"

	"github.com/inputformat/inputformat"
)

// A rest is what is left of one object version: ranges in order, which do not overlap.
// What no reader has begun stays in one range, however many splits it makes.
type rest []inputformat.Range

// after returns the rest once a reader has moved on in some part of it, from was to now.
func (r rest) after(was, now inputformat.Range) (left rest) {
	for _, old := range r {
		if was.Start < old.Start || old.End < was.End {
			left = append(left, old)
			continue
		}
		before, after := old, old
		before.End, after.Start = was.Start, was.End
		left = append(left, before, now, after)
	}
	for i := range left { // under another layout, the parts would not fit together
		if left[i].Layout == "" {
			left[i].Layout = now.Layout
		}
	}
	return slices.DeleteFunc(left, func(r inputformat.Range) bool { return r.Start == r.End })
}

// stored leaves out what the next listing will say again.
func (r rest) stored() inputformat.Split {
	return inputformat.Split{Ranges: r.with(func(rg *inputformat.Range) { rg.Table.Shared, rg.Table.Own = "", "" })}
}

// in returns the rest in an object as it is listed now.
func (r rest) in(o inputformat.Object) rest {
	return r.with(func(rg *inputformat.Range) { rg.Table, rg.VersionID = o.Table, o.VersionID })
}

func (r rest) with(change func(*inputformat.Range)) rest {
	r = slices.Clone(r)
	for i := range r {
		change(&r[i])
	}
	return r
}
