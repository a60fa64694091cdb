package ownership

import (
	"slices"
	"testing"
)

// read returns the indexes of up to most records that a cursor delivers.
func read(c *Cursor, anchors []int64, most int) (got []int, end Verdict) {
	for i, anchor := range anchors {
		verdict := c.Judge(anchor)
		switch {
		case verdict == New && len(got) == most, verdict >= Later:
			return got, verdict
		case verdict == New:
			got = append(got, i)
			c.Pass(anchor)
		case verdict == Delivered:
			c.Pass(anchor)
		}
	}
	return got, c.JudgeEnd()
}

func TestAnyCutAndAnyCheckpointGiveEachRecordOnce(t *testing.T) {
	anchors, want := []int64{0, 0, 3, 7, 7, 7, 8, 12}, []int{0, 1, 2, 3, 4, 5, 6, 7}
	for cut := range int64(14) {
		for step := 1; step <= len(anchors); step++ {
			var got []int
			for _, bounds := range [][2]int64{{0, cut}, {cut, 13}} {
				c := At(bounds[0], bounds[1], 0)
				for verdict := New; verdict == New; {
					var some []int
					some, verdict = read(&c, anchors, step)
					start, delivered := c.Checkpoint()
					got, c = append(got, some...), At(start, bounds[1], delivered)
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("cut at %d, in steps of %d: %v", cut, step, got)
			}
		}
	}
}

// between returns the cursor of some of the records at the anchor 3.
func between(delivered, until int64) Cursor {
	c := At(3, 9, delivered)
	c.EndAfter(until)
	return c
}

func TestARangeEndsWithinAnAnchor(t *testing.T) {
	c := between(1, 3)
	if got, end := read(&c, []int64{0, 3, 3, 3, 3, 4}, -1); !slices.Equal(got, []int{2, 3}) || end != Later || c.Room() != 0 {
		t.Errorf("got %v, then %v, with room for %d", got, end, c.Room())
	}
}

func TestVerdictsThatEndARange(t *testing.T) {
	for _, c := range []struct {
		cursor  Cursor
		anchors []int64
		want    Verdict
	}{
		{At(0, 9, 0), []int64{0, 5, 4}, Backwards},
		{At(3, 9, 0), []int64{3, 2}, Backwards},
		{At(3, 9, 2), []int64{3, 4}, Short},
		{At(3, 9, 2), []int64{3, 9}, Short},
		{At(3, 9, 2), []int64{3}, Short},
		{At(3, 9, 2), []int64{3, 3}, Later},
		{At(3, 9, 0), []int64{0, 9}, Later},
		{between(1, 3), []int64{3, 3, 4}, Short},
		{between(0, 2), []int64{3}, Short},
		{between(1, 3), []int64{3, 3, 3, 4}, Later},
	} {
		if _, got := read(&c.cursor, c.anchors, -1); got != c.want {
			t.Errorf("%v: got %v, want %v", c.anchors, got, c.want)
		}
	}
}

func TestACheckpointStandsWhileItIsReplayed(t *testing.T) {
	c := At(7, 9, 3)
	c.Pass(7)
	if start, delivered := c.Checkpoint(); start != 7 || delivered != 3 {
		t.Errorf("got %d, %d", start, delivered)
	}
}

func TestTheShortWayAgreesWithTheLongOne(t *testing.T) {
	taken := 0
	for n := range int64(1 << 10) {
		before, anchor := Cursor{anchor: n & 3, end: n >> 2 & 3, seen: n >> 4 & 3, delivered: n >> 6 & 3, until: endless}, n>>8
		short, long := before, before
		if short.PassNew(anchor) {
			taken++
			long.Pass(anchor)
			if before.Judge(anchor) != New {
				t.Errorf("%+v took %d", before, anchor)
			}
		}
		if short != long {
			t.Errorf("%+v and %d became %+v, not %+v", before, anchor, short, long)
		}
	}
	if taken == 0 {
		t.Error("it is never taken")
	}
}
