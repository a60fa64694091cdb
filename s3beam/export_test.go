package s3beam

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/inputformat/inputformat"
)

// StallUntilSplit makes a source stand still after a few records of the objects
// under prefix, which is what makes Prism split. It goes on when the part that
// was split off is being read.
func StallUntilSplit[T any](s *Source[T], prefix string) {
	sources[s.name] = &stalling{source: s, prefix: prefix, nextRead: make(chan struct{})}
}

// patience ends a stall that Prism ignores, as it does once it has asked to split
// too early. No test fails by it.
const patience = 10 * time.Second

type stalling struct {
	source
	prefix string

	mu       sync.Mutex
	nextRead chan struct{} // closed when one begins
}

func (s *stalling) read(ctx context.Context, split inputformat.Split, claim func(inputformat.Position) bool, emit func(beam.T)) error {
	nextRead := s.begin()
	first := split.Ranges[0]
	stalls := first.Start == 0 && strings.HasPrefix(first.URL, s.prefix)
	emitted := 0
	return s.source.read(ctx, split, claim, func(record beam.T) {
		emit(record)
		emitted++
		if stalls && emitted == 4 {
			select {
			case <-nextRead:
			case <-time.After(patience):
			}
		}
	})
}

func (s *stalling) begin() (nextRead <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.nextRead)
	s.nextRead = make(chan struct{})
	return s.nextRead
}
