package sample

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

// BenchmarkHeap times some work, and reports how far the heap grows meanwhile, garbage included.
func BenchmarkHeap(b *testing.B, work func()) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	runtime.GC()
	metrics.Read(heap)
	before, peak, stop := heap[0].Value.Uint64(), make(chan uint64), make(chan struct{})
	go func() {
		for most, tick := before, time.Tick(time.Millisecond); ; {
			select {
			case <-tick:
				metrics.Read(heap)
				most = max(most, heap[0].Value.Uint64())
			case <-stop:
				peak <- most
				return
			}
		}
	}()
	for b.Loop() {
		work()
	}
	close(stop)
	b.ReportMetric(float64(<-peak-before)/(1<<20), "peak-MiB")
}
