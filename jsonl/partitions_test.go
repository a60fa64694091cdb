package jsonl_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl"
)

const null = "__HIVE_DEFAULT_PARTITION__"

var march = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func expectValues[T any](t *testing.T, partitions bool, dirs, data string, want ...T) []T {
	t.Helper()
	got, err := sample.Read(jsonl.Values[T]{Partitions: partitions}, dirs+"/a.json", []byte(data))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("Partitions %t, %s: got %+v, %v; want %+v", partitions, data, got, err, want)
	}
	return got
}

// level reads itself, and only from a word.
type level int

func (l *level) UnmarshalJSON(text []byte) error {
	if string(text) != `"high"` {
		return fmt.Errorf("%w: no such level", inputformat.ErrCorrupt)
	}
	*l = 3
	return nil
}

// dotted has the UnmarshalText of a time, which reads other text.
type dotted struct{ time.Time }

func (d *dotted) UnmarshalJSON(text []byte) (err error) {
	d.Time, err = time.Parse(`"02.01.2006"`, string(text))
	return err
}

func TestPartitionsFillFields(t *testing.T) {
	type event struct {
		ID      int
		Day     time.Time `json:"dt"`
		Hour    *int
		Minute  int `json:",string"`
		Zone    *string
		Level   level
		Due     dotted
		Big     *big.Int
		Address net.IP
		Raw     json.RawMessage
	}
	const dirs = "dt=2026-03-01/HOUR=07/minute=05/zone=" + null + "/level=high/due=01.03.2026/big=12/address=::1/raw=7/other=x"
	want := event{1, march, new(7), 5, nil, 3, dotted{march}, big.NewInt(12), net.IPv6loopback, json.RawMessage(`"7"`)}
	for _, partitions := range []bool{false, true} {
		for _, data := range []string{"{\"id\":1}\n{\"id\":1}\n", "[ {\"id\":1},\n {\"id\":1} ]"} {
			expectValues(t, partitions, dirs, data, &want, &want)
			got := expectValues(t, partitions, dirs, data, want, want)
			*got[0].Hour, got[0].Address[0], got[0].Raw[0] = 0, 1, 0
			got[0].Big.SetInt64(0)
			if !reflect.DeepEqual(got[1], want) {
				t.Errorf("records share memory: %+v", got[1])
			}
		}
	}
	expectValues(t, false, dirs, "null\n", (*event)(nil))
}

func TestARecordsOwnFieldWins(t *testing.T) {
	type event struct{ Hour int }
	for record, hour := range map[string]int{
		`{"hour":1}`: 1, `{"HOUR" : 0}`: 0, `{"hour":null}`: 0, `{"h\u006fur":0}`: 0, `{"a":"\\","b":{"c":"}"},"hour":0}`: 0,
		`{}`: 7, `{"a":"hour"}`: 7, `{"a":{"hour":0}}`: 7, `{"a":[{"hour":0}]}`: 7, `{"a":"\",\"hour\":0"}`: 7, `{"hours":0,"":0}`: 7,
	} {
		for _, partitions := range []bool{false, true} {
			expectValues(t, partitions, "hour=07", record+"\n{}\n", event{hour}, event{7})
		}
	}
	expectValues(t, false, "hour=late", `{"hour":0}`, event{})
	expectValues(t, true, "hour=late", `{"hour":0}`, event{})
}

// The fields that take partitions are those that would take a record's values.
func TestFieldsAreThoseOfEncodingJSON(t *testing.T) {
	type Left struct{ Twice, Tagged, Hidden, Deep string }
	type Right struct {
		Twice string
		Other string `json:"Tagged"`
	}
	type Named struct{ Inside string }
	type Dropped struct{ Gone string }
	type quiet struct{ Promoted string }
	type event struct {
		Left
		*Right
		Named   `json:"named"`
		Dropped `json:"-"`
		quiet
		Hidden  string
		Renamed string `json:"new"`
		Skipped string `json:"-"`
	}
	var dirs []string
	record := map[string]string{}
	for key := range strings.FieldsSeq("twice tagged hidden deep other inside gone promoted renamed new skipped -") {
		dirs, record[key] = append(dirs, key+"=x"+key), "x"+key
	}
	var want event
	text, _ := json.Marshal(record)
	if err := json.Unmarshal(text, &want); err != nil {
		t.Fatal(err)
	}
	expectValues(t, false, strings.Join(dirs, "/"), "{}", want)

	type unreachable struct{ *quiet }
	expectValues(t, false, "promoted=x", "{}", unreachable{})
}

// stamped decodes itself, and makes up its hour where it can.
type stamped struct {
	Hour int
	Text string `json:"-"`
}

func (s *stamped) UnmarshalJSON(text []byte) error {
	s.Text = string(text)
	if strings.Contains(s.Text, "noon") {
		s.Hour = 12
	}
	return nil
}

func TestAStructThatDecodesItself(t *testing.T) {
	expectValues(t, false, "hour=07", "{}\n{\"at\":\"noon\"}", stamped{7, "{}"}, stamped{12, `{"at":"noon"}`})
	expectValues(t, true, "hour=07", "{}", stamped{0, `{"hour":"07"}`})
}

func TestUnderPartitionsAValueIsFirstJSON(t *testing.T) {
	type event struct {
		Key  []byte
		Word string `json:",string"`
		Raw  json.RawMessage
	}
	const dirs = "key=aGkh/word=%22a%22/raw=" + null
	expectValues(t, true, dirs, "{}", event{[]byte("hi!"), "a", json.RawMessage("null")})
	expectValues(t, false, dirs, "{}", event{[]byte("aGkh"), `"a"`, nil})
	expectValues(t, true, "day=7", "{}", json.RawMessage(`{"day":"7"}`))
	expectValues(t, true, "day=7", "{}", map[string]string{"day": "7"})
	expectValues(t, false, "day=7", "{}", map[string]string{})
	if _, err := sample.Read(jsonl.Values[event]{Partitions: true}, "day=7/a.json", []byte("null")); !errors.Is(err, inputformat.ErrUnsupported) {
		t.Errorf("got %v", err)
	}
}

// expectMisfit wants only the first record rejected, which is bad whatever its partitions.
func expectMisfit[T any](t *testing.T, partitions bool, key, value string) {
	t.Helper()
	var rejected []string
	format := jsonl.Values[T]{Partitions: partitions, Reject: func(record []byte, _ *inputformat.Error) error {
		rejected = append(rejected, string(record))
		return nil
	}}
	_, err := sample.Read(format, key+"="+value+"/a.jsonl", []byte("{\"id\":[]}\n{}\n"))
	isMisfit := errors.Is(err, inputformat.ErrUnsupported) && !errors.Is(err, inputformat.ErrCorrupt)
	if !isMisfit || !strings.Contains(err.Error(), `"`+key+`"`) || len(rejected) != 1 {
		t.Errorf("%s=%s: got %v, and rejected %q", key, value, err, rejected)
	}
}

func TestAPartitionThatDoesNotFitIsNoBadRecord(t *testing.T) {
	type event struct {
		ID, Hour int
		Level    level
	}
	for _, partitions := range []bool{false, true} {
		expectMisfit[event](t, partitions, "hour", "late")
		expectMisfit[event](t, partitions, "level", "3")
	}
	expectMisfit[map[string]int](t, true, "hour", "07")
}

func TestPartitionsCostARecordNoAllocation(t *testing.T) {
	type event struct {
		ID, Hour int
		Day      time.Time
	}
	const records = 20_000
	data := []byte(strings.Repeat(`{"id":1,"about":{"hour":"day"}}`+"\n", records))
	allocations := func(partitions bool, name string) float64 {
		return testing.AllocsPerRun(1, func() { _ = sample.Drain(sample.Input(jsonl.Values[event]{Partitions: partitions}, name, data)) })
	}
	without := allocations(false, "a.jsonl")
	for _, partitions := range []bool{false, true} {
		if with := allocations(partitions, "day=2026-03-01/hour=07/a.jsonl"); with > without+records/10 {
			t.Errorf("%v allocations, and %v without partitions", with, without)
		}
	}
}

// FuzzOwnFields wants a partition in just those records that lack its field.
func FuzzOwnFields(f *testing.F) {
	f.Add(`{"a":"\\","b":{"hour":1},"H\u006fur":0}`)
	f.Fuzz(func(t *testing.T, record string) {
		var own struct{ Hour json.RawMessage }
		if !strings.HasPrefix(record, "{") || json.Unmarshal([]byte(record), &own) != nil {
			return
		}
		got, err := sample.Read(jsonl.Values[struct{ Hour any }]{Shape: jsonl.Concatenated}, "hour=partition/a", []byte(record))
		if err == nil && !strings.Contains(record, "partition") && (got[0].Hour == "partition") != (own.Hour == nil) {
			t.Fatalf("got %v", got)
		}
	})
}
