package dates

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"2026": "2026-01-01T00:00:00Z", "2026-3": "2026-03-01T00:00:00Z", "2026/3/1": "2026-03-01T00:00:00Z", "2024.02.29": "2024-02-29T00:00:00Z",
		"2026030107": "2026-03-01T07:00:00Z", "2026-03-01-07": "2026-03-01T07:00:00Z", "2026-03-01 9:05": "2026-03-01T09:05:00Z",
		"20260301T123000Z": "2026-03-01T12:30:00Z", "20260301123000123": "2026-03-01T12:30:00.123Z", "2026-03-01T24:00:00": "2026-03-02T00:00:00Z",
		"2026-03-01 12:30-05": "2026-03-01T12:30:00-05:00", "2026-03-01-12-30-05": "2026-03-01T12:30:05Z", "2026-03-01 12:30:00,25+0530": "2026-03-01T12:30:00.25+05:30",
		"2026-03-01 12:30:00.123456789012 UTC": "2026-03-01T12:30:00.123456789Z", "2026-03-01 12:30:00 +0100 CET": "2026-03-01T12:30:00+01:00",
		"2026-03-01T12:30+01:00[Europe/Paris]": "2026-03-01T12:30:00+01:00", "+10000-01-01": "10000-01-01T00:00:00Z", "-0001-12-31": "-0001-12-31T00:00:00Z",
	} {
		if m, ok := Parse(text); !ok || m.Time.Format(time.RFC3339Nano) != want {
			t.Errorf("%s: got %v, %t", text, m.Time, ok)
		}
	}
	for _, text := range []string{
		"", "7", "1712120112", "2026.03", "12345-06", "2026-", "2026-13", "2026-02-29", "2026-03-00", "2026-03-01T", "2026-03-01T25", "2026-03-01 12:60", "2026-03-01 12:30:",
		"2026-03-01 12:30:00.", "2026-03-01 12:30:00 CET", "2026-03-01 01:30:00 PM", "2026-03-01 12:30 Europe/Paris", "2026-03-01Z", "01/03/2026", "20263",
	} {
		if m, ok := Parse(text); ok {
			t.Errorf("%q became %v", text, m.Time)
		}
	}
}

func TestParseDuration(t *testing.T) {
	const usual = 26*time.Hour + 30*time.Minute
	for text, want := range map[string]time.Duration{
		"26h30m": usual, "26:30:00": usual, "1 day 02:30:00": usual, "1 day, 2:30:00": usual, "P1DT2H30M": usual, "P0M0DT95400S": usual, "-PT0.5S": -time.Second / 2,
		"-1 days +23:00:00": -time.Hour, "-01:30": -90 * time.Minute, "2 days": 48 * time.Hour, "-P1DT1H": -25 * time.Hour,
	} {
		if got, ok := ParseDuration(text); got != want || !ok {
			t.Errorf("%s: got %v, %t", text, got, ok)
		}
	}
	for _, text := range []string{"", "7", "1230", "P", "P1M", "1 month", "99999 days 999999:00"} {
		if got, ok := ParseDuration(text); ok {
			t.Errorf("%q became %v", text, got)
		}
	}
}
