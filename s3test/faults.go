package s3test

import (
	"math/rand/v2"
	"time"
)

// Network is the latency and bandwidth that a server simulates. The zero value is plain loopback.
type Network struct {
	Latency     time.Duration // before the first byte of a GET or HEAD
	ListLatency time.Duration // before each listing page
	Bandwidth   int64         // bytes a second for each response
	PageSize    int           // entries in a listing page; 1,000 if zero
}

// Far returns a network like that between EC2 and S3.
func Far() Network {
	return Network{Latency: 30 * time.Millisecond, ListLatency: 80 * time.Millisecond, Bandwidth: 50 << 20}
}

// Faults are what goes wrong with requests.
type Faults struct {
	// Seed fixes the sequence of faults. Which request gets which fault still depends on the order
	// in which concurrent requests arrive.
	Seed uint64

	// Each of these is the probability, from 0 to 1, that a read or a listing gets the fault.
	Throttle  float64 // answered 503 SlowDown
	Fail      float64 // answered 500 InternalError
	Reset     float64 // the connection drops before an answer
	Cut       float64 // the connection drops part way through the body
	Stall     float64 // the body hangs part way, until the client leaves
	Slow      float64 // the answer waits SlowBy
	EmptyPage float64 // a listing page is empty, yet has a next one
	Flip      float64 // one bit of an object's bytes is wrong; only a checksum can show it

	SlowBy time.Duration

	// These are probabilities for writes: PUTs, DELETEs and the steps of multipart uploads.
	FailWrite  float64 // answered 500 InternalError, and not carried out
	LoseAnswer float64 // carried out, and then the connection drops

	// These make a server that breaks the protocol's promises.
	IgnoreRange           bool
	IgnoreIfMatch         bool
	IgnoreWriteConditions bool // If-Match and If-None-Match on a write
	Unordered             bool // listings are unsorted and ignore StartAfter, as in a directory bucket
}

// SetNetwork changes the network from the next request on.
func (s *Server) SetNetwork(n Network) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.network = n
}

// SetFaults changes the faults from the next request on.
func (s *Server) SetFaults(f Faults) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults, s.random = f, rand.New(rand.NewPCG(f.Seed, 0))
}

// Outage answers every read and listing with 503 for a while. It returns at once.
func (s *Server) Outage(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.downUntil = time.Now().Add(d)
}

type fault int

const (
	noFault fault = iota
	throttle
	fail
	reset
	cut
	stall
	slow
	emptyPage
	flip
	loseAnswer
)

// fate is what is to happen to one request.
type fate struct {
	Network
	Faults
	fault fault
	share float64 // of the body that is sent before a cut, stall or flip
}

func (s *Server) draw(isList bool) fate {
	return s.drawFrom(func(f Faults) []float64 {
		if isList {
			f.Flip = 0
		} else {
			f.EmptyPage = 0
		}
		if time.Now().Before(s.downUntil) {
			return []float64{throttle: 1}
		}
		return []float64{throttle: f.Throttle, fail: f.Fail, reset: f.Reset, cut: f.Cut, stall: f.Stall, slow: f.Slow, emptyPage: f.EmptyPage, flip: f.Flip}
	})
}

func (s *Server) drawForWrite() fate {
	return s.drawFrom(func(f Faults) []float64 { return []float64{fail: f.FailWrite, loseAnswer: f.LoseAnswer} })
}

// drawFrom takes the chance of each fault from a function, which it calls under the lock.
func (s *Server) drawFrom(chances func(Faults) []float64) fate {
	s.mu.Lock()
	defer s.mu.Unlock()
	f := fate{Network: s.network, Faults: s.faults, share: s.random.Float64()}
	roll := s.random.Float64()
	for kind, chance := range chances(s.faults) {
		roll -= chance
		if roll < 0 {
			f.fault = fault(kind)
			break
		}
	}
	if f.fault != noFault {
		s.stats.Faults++
	}
	return f
}
