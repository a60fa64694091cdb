package expr

import (
	"errors"
	"strings"
	"testing"
)

func metBy(t *testing.T, condition, value string) (bool, error) {
	t.Helper()
	c, err := Parse(condition)
	if err != nil {
		t.Fatal(err)
	}
	return NewTextTest(c, false).MetByPartition(value)
}

func TestConditions(t *testing.T) {
	for _, c := range []struct {
		condition   string
		meet, donot []string
	}{
		{"k=7", []string{"7", "007", "7.0", "+7", "7E0", "0.7e+1"}, []string{"70", "seven", "NULL", "2026-03-01"}},
		{"k!=7,eu", []string{"8", "us"}, []string{"07", "eu", "NULL", ""}},
		{"k!=eu", []string{"NULL", "EU", "7"}, []string{"eu"}},
		{"k='NULL'", []string{"NULL"}, []string{"null", "0"}},
		{"k>=6", []string{"6", "10", "1.0E7", "1e+16", "Infinity", "12345678901234567890123"}, []string{"5.9", "1.0E-4", "-7", "-inf", ".5", "NULL", "None", `\N`, ""}},
		{"k<6", []string{"1e-05"}, []string{"NULL", "null"}},
		{"k=1e7", []string{"1.0E7", "10000000"}, []string{"1"}},
		{"k=9007199254740993", []string{"9007199254740993.0"}, []string{"9007199254740992"}},
		{"k='1.10'", []string{"1.10"}, []string{"1.1", "01.10"}},
		{`k="7"`, []string{"7"}, []string{"007"}},
		{"k>'5'", []string{"6", "NULL", "x"}, []string{"10"}},
		{"k=1.1,1.10", []string{"1.1", "1.10"}, []string{"1.2"}},
		{"k>=1.5", []string{"1.50", "2"}, []string{"1.25"}},
		{"k>=1.9.0", []string{"1.10.0", "1.9.0", "2.0", "1.09.1"}, []string{"1.8.12", "1.2"}},
		{"k>=1.9.0", []string{"1.9", "1.10"}, []string{"1.8"}},
		{"k=2024.1.1", nil, []string{"2024.2"}},
		{"k>=2026-14", []string{"2026-14", "2026-52"}, []string{"2026-01", "2026-13"}},
		{"k>2000", []string{"20000102"}, nil},
		{"k>=2020", []string{"2026-03-01T10:00:00+02:00"}, nil},
		{"k>=2026-03-01", []string{"20260301120000123"}, []string{"20260201120000123"}},
		{"k>2026-03-01T10:00Z", []string{"2026-03-01T11:00-02:00"}, []string{"2026-03-01T11:00+02:00"}},
		{"k is null", nil, []string{"0", ""}},
		{"k>'2026-03'", []string{"2026-03-01"}, []string{"2026-02-28"}},
		{"k>v9", []string{"v10"}, []string{"v8"}},
		{"k=true", []string{"True", "TRUE"}, []string{"False", "yes"}},
		{"k>b", []string{"eu", "b1"}, []string{"a,b", "NULL", "b"}},
		{
			"k>=2026-03-01", []string{"2026-03-01", "20260301", "2026-3-1", "2026/10/01", "2026030105", "2026-03-01 00:00:00", "2026-03-01T05:00:00.5Z", "2026-03", "9999-12-31"},
			[]string{"20260227", "2026-2-27", "2026_02_28", "2026022823", "202602", "2025", "NULL", "0001-01-01"},
		},
		{"k<20260301", []string{"2026-02-28", "20260228"}, []string{"2026-03-01", "2026-03-01-05"}},
		{"k=2026-03-01", []string{"20260301", "2026-3-1", "2026-03-01 00:00:00.0"}, []string{"2026-03-02", "20260302", "latest"}},
		{"k>=2026-03", []string{"2026-03-01", "2026-03-15", "20260315", "2026-10"}, []string{"2026-02-28"}},
		{"k>2026-03-01 10:00:00.25", []string{"2026-03-01T10:00:00.5"}, []string{"2026-03-01 10:00:00.125", "2026-03-01 10:00:00.250"}},
		{"k>='2026-03-01'", []string{"2026-03-01", "2026-03-01-05", "2026-04-01"}, []string{"2026-02-28"}},
		{"k>=2000.0", []string{"19990101"}, []string{"1999"}},
		{"k>=2000", []string{"199901", "2001"}, []string{"1999"}},
	} {
		for want, values := range map[bool][]string{true: c.meet, false: c.donot} {
			for _, value := range values {
				if got, err := metBy(t, c.condition, value); got != want || err != nil {
					t.Errorf("%s on %q: got %v, %v", c.condition, value, got, err)
				}
			}
		}
	}
}

func TestADoubtIsAnErrorWhoseAdviceSettlesIt(t *testing.T) {
	for _, c := range []struct {
		condition, value string
		why              error
		advised          map[string]bool
	}{
		{"k=1.10", "1.1", errZeros, map[string]bool{"k='1.10'": false, "k=1.1": true}},
		{"k!=1.5", "1.50", errZeros, map[string]bool{"k!='1.5'": true, "k!=1.50": false}},
		{"k>=1.9", "1.10", errVersions, map[string]bool{"k>=1.90": false, "k>=1.9.0": true}},
		{"k>=01-Mar-2026", "15-Feb-2026", errLooseDate, map[string]bool{"k=15-Feb-2026": true}},
		{"k=2026-03-01", "Mar 1, 2026", errLooseDate, map[string]bool{"k='Mar 1, 2026'": true}},
		{"k>=26-03-01", "26-02-15", errLooseDate, map[string]bool{"k>='26-03-01'": false}},
		{"k='2026-03-01'", "2026-03-01 00:00:00", errSpelling, map[string]bool{"k=2026-03-01": true}},
		{"k=0000", "00e1", errZeros, map[string]bool{"k='0000'": false}},
		{"k=1e02", "0100", errZeros, map[string]bool{"k='1e02'": false}},
		{"k>5", "unknown", errKinds, map[string]bool{"k!=unknown": false, "k>'5'": true}},
		{"k>5", "2026-03-01", errKinds, map[string]bool{"k>'5'": false}},
		{"k<b", "10", errKinds, map[string]bool{"k<'b'": true}},
		{"k>=2026-03-01", "latest", errKinds, map[string]bool{"k!=latest": false}},
		{"k>=2026-03-01", "1772323200", errKinds, map[string]bool{"k>='2026-03-01'": false}},
		{"k=2026-03-01", "1772323200", errKinds, map[string]bool{"k='2026-03-01'": false}},
		{"k=1", "true", errKinds, map[string]bool{"k='1'": false}},
		{"k>part9", "part10", errDigits, map[string]bool{"k>'part9'": false, "k=part10,part11": true}},
		{"k>=01-03-2026", "15-02-2026", errLooseDate, map[string]bool{"k=15-02-2026": true}},
		{"k=2026-03-01", "01.03.2026", errLooseDate, map[string]bool{"k=01.03.2026": true}},
		{"k>='2026-03-01'", "20260227", errSpelling, map[string]bool{"k>='20260301'": false, "k>=2026-03-01": false}},
		{"k='2026-03-01'", "2026-3-1", errSpelling, map[string]bool{"k='2026-3-1'": true, "k=2026-03-01": true}},
		{"k>=20260301", "2026022705", errBareDates, map[string]bool{"k>=20260301.0": true, "k>=2026-03-01": false}},
		{"k<=2026-03", "2026-03-15", errPrecision, map[string]bool{"k<2026-04": true}},
		{"k=2026-03-01", "2026-03-01-05", errPrecision, map[string]bool{"k>=2026-03-01": true, "k<2026-03-02": true}},
		{"k>=2026-03-15", "2026-03", errPrecision, map[string]bool{"k>=2026-03": true}},
		{"k>2026-03-01T10:00+02:00", "2026-03-01T11:00", errZones, map[string]bool{"k>2026-03-01T10:00": true}},
	} {
		if got, err := metBy(t, c.condition, c.value); got || !errors.Is(err, c.why) {
			t.Errorf("%s on %q: got %v, %v", c.condition, c.value, got, err)
		}
		for condition, want := range c.advised {
			if got, err := metBy(t, condition, c.value); got != want || err != nil {
				t.Errorf("%s on %q: got %v, %v", condition, c.value, got, err)
			}
		}
	}
}

func TestIsNullOnAWordForNullShowsBothReadings(t *testing.T) {
	if _, err := metBy(t, "k is null", "None"); err == nil || !strings.HasSuffix(err.Error(), "k is null or k='None'") {
		t.Errorf("got %v", err)
	}
}
