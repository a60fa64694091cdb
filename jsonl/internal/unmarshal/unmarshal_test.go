package unmarshal_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/jsonl/internal/unmarshal"
)

var typeCount = flag.Uint64("types", 4000, "how many types the comparison with encoding/json makes up")

// reference is what the package must agree with.
func reference(text []byte, v any) error {
	if !json.Valid(text) || !utf8.Valid(text) {
		return fmt.Errorf("%q is not JSON", text)
	}
	d := json.NewDecoder(bytes.NewReader(text))
	d.UseNumber()
	return d.Decode(v)
}

// compare fails if the decoder takes a text that encoding/json refuses or reads otherwise.
func compare(t *testing.T, of reflect.Type, decode func([]byte, reflect.Value) bool, text string) (isTaken, isGood bool) {
	t.Helper()
	got, want, lent := reflect.New(of), reflect.New(of), []byte(text)
	isTaken = decode(lent[:len(lent):len(lent)], got)
	if string(lent) != text {
		t.Fatalf("%v: %q was changed", of, text)
	}
	clear(lent) // so that a value that points into it shows
	err := reference([]byte(text), want.Interface())
	if isTaken && (err != nil || !reflect.DeepEqual(got.Interface(), want.Interface())) {
		t.Fatalf("%v from %q:\n got %#v\nwant %#v, %v", of, text, got.Elem(), want.Elem(), err)
	}
	if isSound := json.Valid([]byte(text)) && utf8.ValidString(text); unmarshal.IsPlain([]byte(text)) != isSound && len(text) < 1000 {
		t.Fatalf("%q is sound: %t", text, isSound)
	}
	return isTaken, err == nil
}

func TestItAgreesWithEncodingJSON(t *testing.T) {
	var taken, good int
	for seed := range *typeCount {
		d := dice{rand.New(rand.NewPCG(seed, 1))}
		of := d.anyType(d.IntN(4))
		decode, text := unmarshal.DecoderOf(of), ""
		for range 50 {
			if text == "" || !d.oneIn(3) {
				text = d.text(of)
			} else { // which meets what the decoder has just learned
				text = d.damaged(text)
			}
			isTaken, isGood := compare(t, of, decode, text)
			if isTaken {
				taken++
			}
			if isGood {
				good++
			}
		}
	}
	// Giving up on all would agree too.
	if taken < good*9/10 || good < int(*typeCount)*10 {
		t.Errorf("it took %d of %d good texts", taken, good)
	}
}

type event struct {
	ID       int64
	Time     time.Time
	Session  string
	UserID   uint32 `json:"user_id,string"`
	Latency  float64
	Score    float32
	Known    bool
	Note     *string
	Device   struct{ OS string }
	Tags     []string
	Items    []*Inner
	Counts   map[string]int
	ByHour   map[int]bool
	Extra    any
	Raw      json.RawMessage
	Payload  []byte
	Position [2]float64
	*Rival
}

type (
	twoIDs struct {
		User
		Order
	}
	User  struct{ ID int }
	Order struct{ ID int }
)

const eventText = `{"id":-7,"time":"2026-03-01T00:00:00.037Z","session":"Zürich \"1\"\n\ud83d\ude00","user_id":"12","latency":-0.5,"score":1e3,"known":true,` +
	`"note":null,"device":{"os":"ios","width":153},"tags":["new","app"],"items":[{"a":1},null],"counts":{"a":1},"byhour":{"7":true},"extra":{"a":[1.50,null]},` +
	`"raw":[ 1 ],"payload":"AQID","position":[1,2],"C":3,"a key that is longer than most":{"b":[false,1.5e-3]}}`

func TestItDoesNotGiveUpOnWhatWritersWrite(t *testing.T) {
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(eventText), "", "\t"); err != nil {
		t.Fatal(err)
	}
	for _, of := range typesOf(new(event), new(*event), new(any), new(map[string]any), new(map[string]json.RawMessage), new(struct{}), new(twoIDs)) {
		decode := unmarshal.DecoderOf(of)
		for _, text := range []string{eventText, strings.NewReplacer(`":`, `": `, `,"`, `, "`).Replace(eventText), indented.String(), "{}", "null", eventText} {
			if isTaken, _ := compare(t, of, decode, text); !isTaken {
				t.Errorf("%v: it gave up on %s", of, text)
			}
		}
	}
}

// FuzzDecode starts each text on a decoder that has learned another.
func FuzzDecode(f *testing.F) {
	f.Add(uint64(0), eventText, eventText)
	for seed := range uint64(100) {
		d := dice{rand.New(rand.NewPCG(seed, 1))}
		of := d.anyType(3)
		f.Add(seed, d.text(of), d.text(of))
	}
	f.Fuzz(func(t *testing.T, seed uint64, first, second string) {
		// Types that are made up are never freed, so there are only so many.
		for _, of := range []reflect.Type{reflect.TypeFor[event](), dice{rand.New(rand.NewPCG(seed%2000, 1))}.anyType(3)} {
			decode := unmarshal.DecoderOf(of)
			compare(t, of, decode, strings.Trim(first, " \t\r\n"))
			compare(t, of, decode, strings.Trim(second, " \t\r\n"))
		}
	})
}

func TestEveryByteInEveryPlace(t *testing.T) {
	of := reflect.TypeFor[struct {
		S string
		N int
	}]()
	decode := unmarshal.DecoderOf(of)
	const text = `{"skipped":"0123456789abcdef","s":"0123456789abcdef","count":1234567,"n":1234567890,"x":0.25,"last":"a"}`
	for at := range len(text) {
		for b := range 256 {
			compare(t, of, decode, text)
			compare(t, of, decode, strings.TrimSpace(text[:at]+string([]byte{byte(b)})+text[at+1:]))
		}
	}
}

func TestNegativeZeroKeepsItsSign(t *testing.T) {
	var x float64
	if !unmarshal.NewDecoder[float64](nil).Decode([]byte("-0.0"), &x) || !math.Signbit(x) {
		t.Errorf("got %v", x)
	}
}

func TestDepthIsLeftToEncodingJSON(t *testing.T) {
	type list []list
	type chain map[string]chain
	for _, depth := range []int{999, 1001, 10_000, 10_001} {
		arrays, objects := strings.Repeat("[", depth)+strings.Repeat("]", depth), strings.Repeat(`{"next":`, depth)+"null"+strings.Repeat("}", depth)
		for _, of := range typesOf(new(any), new(list), new(chain), new(tree), new(struct{}), new(json.RawMessage)) {
			for _, text := range []string{arrays, objects} {
				compare(t, of, unmarshal.DecoderOf(of), text)
				if unmarshal.Valid([]byte(text)) != (depth <= 10_000) {
					t.Errorf("a depth of %d", depth)
				}
			}
		}
	}
}

func TestHadTellsTheKeysOfTheLastRecord(t *testing.T) {
	type record struct {
		Day   int
		Other int `json:"day"`
		In    struct{ Day int }
	}
	d := unmarshal.NewDecoder[*record](nil)
	for _, c := range []struct {
		text string
		had  bool
	}{{`{"Day":null}`, true}, {`{"in":{"Day":1}}`, false}, {`{"day":0}`, true}, {`{}`, false}, {`{"\u0044AY":0}`, true}} {
		d.Decode([]byte(c.text), new(*record))
		if had, isSure := d.Had("Day"); had != c.had || !isSure {
			t.Errorf("%s: %t, %t", c.text, had, isSure)
		}
	}
	nested := unmarshal.NewDecoder[tree](nil)
	nested.Decode([]byte(`{"next":{"a":1}}`), new(tree))
	if had, isSure := nested.Had("A"); had && isSure {
		t.Error("it took a key of an inner record for the outer one's")
	}
}

func TestKeysThatAreDataDoNotPileUp(t *testing.T) {
	d, before := unmarshal.NewDecoder[struct{ A int }](nil), sample.LiveHeap()
	var record struct{ A int }
	for i := range 200_000 {
		if !d.Decode(fmt.Appendf(nil, `{"user %d":0,"a":%[1]d}`, i), &record) || record.A != i {
			t.Fatalf("record %d is %v", i, record)
		}
	}
	if grown := sample.LiveHeap() - before; grown > 4<<20 || !d.Decode([]byte("{}"), &record) {
		t.Errorf("it holds %d bytes", grown)
	}
}

func TestErraticKeysAreCheckedAllTheSame(t *testing.T) {
	of := reflect.TypeFor[struct{}]()
	decode := unmarshal.DecoderOf(of)
	for i := range 10_000 {
		text := fmt.Sprintf(`{"a%d":0,"b%[1]d":0,"c%[1]d":0,"d%[1]d":%s}`, i, []string{"1", "01"}[i%2])
		if isTaken, isGood := compare(t, of, decode, text); isTaken != isGood {
			t.Fatalf("it gave up on %s", text)
		}
	}
}

func TestValuesThatShareABlockStayApart(t *testing.T) {
	type record struct {
		Tags []string
		N    *int8
	}
	d := unmarshal.NewDecoder[record](nil)
	var a, b record
	d.Decode([]byte(`{"tags":["a"],"n":1}`), &a)
	d.Decode([]byte(`{"tags":["b"],"n":2}`), &b)
	a.Tags, *a.N = append(a.Tags, "more"), -1
	if b.Tags[0] != "b" || *b.N != 2 {
		t.Errorf("got %v and %d", b.Tags, *b.N)
	}
}

func TestWhatIsKeptHoldsOnToLittleElse(t *testing.T) {
	type record struct {
		ID, Body    *string
		Tags, Lines []string
	}
	d, body := unmarshal.NewDecoder[record](nil), strings.Repeat("x", 10_000)
	var ids []*string
	var tags [][]string
	before := sample.LiveHeap()
	for i := range 2000 {
		var r record
		lines := strings.Repeat(`"",`, 2000-i) // ever fewer, so that the last is never overwritten
		if !d.Decode(fmt.Appendf(nil, `{"id":"%d","body":%q,"tags":["a"],"lines":[%s%[2]q]}`, i, body, lines), &r) {
			t.Fatal("it gave up")
		}
		ids, tags = append(ids, r.ID), append(tags, r.Tags)
	}
	if held := sample.LiveHeap() - before; held > 1<<20 {
		t.Errorf("%d bytes are held", held)
	}
	runtime.KeepAlive([]any{d, ids, tags})
}

func TestAUsualLengthIsNotAllocatedAtEveryDepth(t *testing.T) {
	d, wide := unmarshal.NewDecoder[tree](nil), []byte(`{"name":[`+strings.Repeat("{},", 1000)+`{}]}`)
	d.Decode(wide, new(tree))
	d.Decode(wide, new(tree))
	d.Allow(100_000)
	if !d.Decode([]byte(strings.Repeat(`{"name":[`, 100)+strings.Repeat("]}", 100)), new(tree)) {
		t.Errorf("it wanted %d bytes", d.Allow(0))
	}
}

// Strings with escapes are searched 64 bytes at a time, so these have their parts in every place around those edges.
func TestLongStringsAreReadAsTheLibraryReadsThem(t *testing.T) {
	r, d := rand.New(rand.NewPCG(1, 2)), unmarshal.NewDecoder[[]string](nil)
	sound := []string{`\n`, `\"`, `\\`, `\u00e9`, `\ud83d\ude00`, "ü", "€", "🙂", "\x7f", `","`, "a", "word ", strings.Repeat("x", 61)}
	broken := []string{`\x`, `\u12`, `"`, `\`, "\n", "\xc3", "\xc0\x80", "\xbc", "\xed\xa0\x80"}
	for range 20_000 {
		parts := make([]string, r.IntN(40))
		for i := range parts {
			parts[i] = sound[r.IntN(len(sound))]
			if r.IntN(60) == 0 {
				parts[i] = broken[r.IntN(len(broken))]
			}
		}
		text := `["` + strings.Join(parts, "") + `"]`
		decode := func(text []byte, to reflect.Value) bool { return d.Decode(text, to.Interface().(*[]string)) }
		if isTaken, isGood := compare(t, reflect.TypeFor[[]string](), decode, text); isTaken != isGood {
			t.Fatalf("%q is left for the slow way", text)
		}
	}
}
