package namecheck

import "iter"

// maxCompared objects are enough to show a setting that is wrong for all.
const maxCompared = 4

// Compare passes objects on, once compare has accepted the first few whose format compares them.
func (c *Checker[O]) Compare(objects iter.Seq2[O, error], compare func([]O) error) iter.Seq2[O, error] {
	return func(yield func(O, error) bool) {
		var held, chosen []O
		holding := true
		release := func() bool {
			holding = false
			if err := compare(chosen); err != nil {
				yield(*new(O), err)
				return false
			}
			return yieldAll(held, yield)
		}
		for o, err := range objects {
			if holding && err == nil && c.Describe(o).Size > 0 && c.SchemaOf(o).IsCompared {
				chosen = append(chosen, o)
			}
			wantsMore := len(chosen) > 0 && len(chosen) < maxCompared && len(held) < maxHeldBack
			if holding && err == nil && wantsMore {
				held = append(held, o)
				continue
			}
			if holding && len(chosen) > 0 && !release() {
				return
			}
			if !yield(o, err) {
				return
			}
		}
		if holding && len(chosen) > 0 {
			release()
		}
	}
}
