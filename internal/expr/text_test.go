package expr

import (
	"cmp"
	"fmt"
	"testing"
)

// A cell is in doubt less often than a partition, except that it must be of the value's kind.
func TestCells(t *testing.T) {
	for _, c := range []struct {
		condition, cell string
		want            any
	}{
		{"k=2.5", "2.50", true}, {"k>=1.9", "1.10", false}, {"k>=20260301", "2026022705", true}, {"k=20260301", "202603010000", false}, {"k=20260301", "2026-03-01", true},
		{"k>H5", "H10", false}, {"k=true", "t", true}, {"k!=5", "NaN", true}, {"k>5", "NaN", false}, {"k=NaN", "nan", true}, {"k=7,eu", "us", false},
		{"k>=1.9.0", "1.10.0", true}, {"k<=2026-03-01", "2026-03-01 05:00:00", false}, {"k<'2026-03-01'", "", false}, {"k<2026-03-01", "0000-00-00", true},
		{"k in ('2024-01-02', '7')", "10", false}, {"k='2024-01'", "10", false},
		{"k>=9:00", "12:30:00", true}, {"k=time '12:30'", "12:30:00", true}, {"k in (7, '8')", "007", true}, {"k in (7, '8')", "08", false},
		{"k=7", "seven", errKinds}, {"k>1.5", "1.234.567", errKinds}, {"k=true", "yes", errKinds}, {"k>cost", "5", errKinds}, {"k>today", "2026-03-01", errKinds},
		{"k>='2026-03-01'", "15/02/2026", errLooseDate}, {"k>=2026-03-01", "1 Mar 2026", errLooseDate}, {"k=01.03.2026", "2026-03-01", errLooseDate},
		{"k>='2026-03-01'", "46082", errCount}, {"k=2026-03-01", "1772323200", errCount},
		{"k>='2026-03-01 12:00'", "2026-03-01T05:00:00Z", errSpelling}, {"k=2026-03", "2026-03-15", errPrecision},
	} {
		condition, _ := Parse(c.condition)
		isMet, err := NewTextTest(condition, false).Meets(c.cell)
		if got := fmt.Sprint(cmp.Or[any](err, isMet)); got != fmt.Sprint(c.want) {
			t.Errorf("%s on %q: got %s", c.condition, c.cell, got)
		}
	}
}
