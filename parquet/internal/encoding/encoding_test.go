package encoding

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/format"
)

func FuzzUnpack(f *testing.F) {
	for width := range uint8(65) {
		f.Add([]byte("\xf1\x02\xd3\x84\xb5\x06\x97\x78\x59\x3a\x1b\xfc\xdd\xbe\x9f\x80\x61\x42\x23\x04\xe5\xc6\xa7\x88"), width, width/3)
	}
	f.Fuzz(func(t *testing.T, data []byte, width, first uint8) {
		width %= 65
		got := make([]int64, 21)
		unpack(got, data, uint(first), uint(width))
		reversed := slices.Clone(data)
		slices.Reverse(reversed)
		all := new(big.Int).SetBytes(reversed)
		for i, value := range got {
			var want uint64
			for bit := range int(width) {
				want |= uint64(all.Bit(int(first)+i*int(width)+bit)) << bit
			}
			if uint64(value) != want {
				t.Fatalf("value %d is %x, not %x", i, value, want)
			}
		}
	})
}

// inSteps reads up to n values, so many at a time. It returns nil after any error.
func inSteps[V any](read func([]V) error, n, step int) []V {
	all := make([]V, n)
	for part := range slices.Chunk(all, step) {
		if read(part) != nil {
			return nil
		}
	}
	return all
}

func lookedUp[V any](d *Dictionary, entries []V, data []byte, n, step int) (values []V) {
	if d.Reset(data) != nil {
		return nil
	}
	for _, place := range inSteps(d.Read, n, step) {
		values = append(values, entries[place])
	}
	return values
}

func wordsOf(e format.Encoding, t format.Type, data []byte, n, step int) []int64 {
	d, err := NewWords(e, t, data)
	if e == format.RLEDictionary {
		dictionary := &Dictionary{Words: []int64{3, 1, 4}}
		return lookedUp(dictionary, dictionary.Words, data, n, step)
	}
	if err != nil {
		return nil
	}
	return inSteps(d.Read, n, step)
}

func stringsOf(e format.Encoding, t format.Type, data []byte, n, step int) []string {
	width := map[format.Type]int{format.FixedLenByteArray: 2, format.Int96: 12}[t]
	d, err := NewStrings(e, t, width, data, n)
	if e == format.RLEDictionary {
		dictionary, err := NewStringDictionary(t, width, data, 2)
		if err != nil {
			return nil
		}
		return lookedUp(dictionary, dictionary.Strings, data[len(data)/2:], n, step)
	}
	if err != nil {
		return nil
	}
	return inSteps(func(to []string) error {
		_, err := d.Read(to)
		return err
	}, n, step)
}

// Whatever the bytes, no decoder panics, and none depends on how many values it is asked for at once.
func FuzzValues(f *testing.F) {
	const deltas = "\x80\x01\x04\x03\x00\x00\x01\x00\x00\x00\x01\x00\x00\x00"
	for e := range uint8(10) {
		for physical := range uint8(8) {
			f.Add(e, physical, uint8(2), []byte(deltas+deltas+"abc"))
			f.Add(e, physical, uint8(1), []byte("\x02\x00\x00\x00\x03\x01\x01\x00\x00\x00b\x01\x03\x02 and some more"))
		}
	}
	f.Fuzz(func(t *testing.T, encoding, physical, count uint8, data []byte) {
		e, p, n := format.Encoding(encoding%10), format.Type(physical%8), int(count)+1
		if p == format.Int96 || p >= format.ByteArray {
			if whole, single := stringsOf(e, p, data, n, n), stringsOf(e, p, data, n, 1); !slices.Equal(whole, single) {
				t.Fatalf("%q at once, and %q one by one", whole, single)
			}
		} else if whole, some := wordsOf(e, p, data, n, n), wordsOf(e, p, data, n, 3); !slices.Equal(whole, some) {
			t.Fatalf("%v at once, and %v by threes", whole, some)
		}
		levels, read := NewLevels(data, physical%100), make([]uint8, n)
		if _, err := levels.Read(read); err == nil && slices.Max(read) > physical%100 {
			t.Fatalf("got the levels %v", read)
		}
	})
}

// The example of the format's specification, for which no writer is left.
func TestOldLevelsHaveTheHighestBitFirst(t *testing.T) {
	levels, rest, err := NewOldLevels([]byte{0b00000101, 0b00111001, 0b01110111, 42}, 7, 8)
	got := make([]uint8, 8)
	highest, readErr := levels.Read(got)
	if !slices.Equal(got, []uint8{0, 1, 2, 3, 4, 5, 6, 7}) || highest != 1 || len(rest) != 1 || err != nil || readErr != nil {
		t.Errorf("got %v, %d, %v; %v, %v", got, highest, rest, err, readErr)
	}
}

// The vector kernels take whole groups of eight that have padding after them, so each case here has all three parts.
func TestUnpackAgreesWithReadingBitByBit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	data := make([]byte, 2000)
	for i := range data {
		data[i] = byte(r.Uint32())
	}
	for width := range uint(65) {
		for range 30 {
			n, bit := r.IntN(200), uint(r.IntN(20))*width
			part := data[:(bit+uint(n)*width+7)/8+uint(r.IntN(2)*r.IntN(60))]
			words, places, levels := make([]int64, n), make([]uint32, n), make([]uint8, n)
			unpack(words, slices.Clip(part), bit, width)
			unpack(places, slices.Clip(part), bit, min(width, 32))
			unpack(levels, slices.Clip(part), bit, min(width, 7))
			for i := range uint(n) {
				var want uint64
				for j := range width {
					at := bit + i*width + j
					want |= uint64(part[at/8]>>(at%8)&1) << j
				}
				if uint64(words[i]) != want || width <= 32 && uint64(places[i]) != want || width <= 7 && uint64(levels[i]) != want {
					t.Fatalf("number %d of %d bits, from bit %d: got %d, %d and %d, want %d", i, width, bit, words[i], places[i], levels[i], want)
				}
			}
		}
	}
}

func TestANumberAtTheLimitIsFoundInAnyPlace(t *testing.T) {
	for place := range 70 {
		for _, number := range []uint32{4, 5, 127, 128, 255, 1 << 31, math.MaxUint32} {
			places, levels := slices.Repeat([]uint32{4}, 70), slices.Repeat([]uint8{4}, 70)
			places[place], levels[place] = number, uint8(min(number, 255))
			if want := number >= 5; reaches(places, 5) != want || reaches(levels, 5) != want {
				t.Errorf("%d at %d", number, place)
			}
		}
	}
}
