package recycle

import (
	"runtime"
	"testing"
)

func TestEachSizeHasAPoolOfItsOwn(t *testing.T) {
	sizes := map[*pool]int{}
	for n := smallest; n <= largest; n += 1 + n/100 {
		size := Size(n)
		pool := poolFor(size)
		if other, found := sizes[pool]; pool == nil || found && other != size || size < n || size > n+n/4 {
			t.Fatalf("%d bytes get %d, in the pool of %d", n, size, other)
		}
		sizes[pool] = size
	}
	Put(make([]byte, smallest+1)) // of no pool's size
	if b := Get(smallest + 2); len(b) != smallest+2 || cap(b) != Size(smallest+2) {
		t.Errorf("got %d of %d bytes", len(b), cap(b))
	}
}

func TestABufferIsUsedAgainUnlessTheCollectorHasFreedIt(t *testing.T) {
	const size = 3 << 20
	b := Get(size)
	b[0] = 7
	Put(b)
	if again := Get(size); &again[0] != &b[0] {
		t.Error("an idle buffer was not used again")
	}
	Put(b)
	runtime.GC()
	if Get(size)[0] == 7 {
		t.Error("an idle buffer has outlived the collector")
	}
}
