package s3beam

import (
	"context"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/sdf"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/rtrackers/offsetrange"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	"github.com/inputformat/inputformat"
)

func init() {
	// These run once for many records, so reflection costs nothing, and spares
	// minutes of compiling. The emitter runs for each.
	beam.RegisterDoFn(reflect.TypeFor[*planFn]())
	beam.RegisterDoFn(reflect.TypeFor[*readFn]())
	register.Emitter1[beam.T]()
	beam.RegisterType(reflect.TypeFor[work]())
}

var (
	recordsRead      = beam.NewCounter("s3beam", "records")
	restrictionsRead = beam.NewCounter("s3beam", "restrictions")
)

// work is one object, or several small ones. Laid end to end, their bytes are
// the offsets that the runner splits. Or it is a split of an index, whose records
// are all anchored at 0.
type work struct {
	Ranges []inputformat.Range // each from its object's start to its end
	Step   int64               // the size of the first splits
}

// within returns the split that lies in a restriction, and the offsets of each of its objects.
func (w work) within(r offsetrange.Restriction) (split inputformat.Split, offsets map[string]offsetrange.Restriction) {
	offsets = map[string]offsetrange.Restriction{}
	if first := w.Ranges[0]; first.Delivered > 0 || first.Until > 0 {
		if r.Start == 0 && r.End > 0 {
			split.Ranges, offsets[first.URL] = w.Ranges, r
		}
		return split, offsets
	}
	var offset int64
	for _, object := range w.Ranges {
		if object.Start, object.End = max(r.Start-offset, 0), min(r.End-offset, object.Size); object.Start < object.End {
			split.Ranges, offsets[object.URL] = append(split.Ranges, object), offsetrange.Restriction{Start: offset, End: offset + object.Size}
		}
		offset += object.Size
	}
	return split, offsets
}

func lookUp(name string) (source, error) {
	if sources[name] == nil {
		return nil, fmt.Errorf("s3beam: this worker has no source %q; register it while the program initialises", name)
	}
	return sources[name], nil
}

type planFn struct {
	Source  string
	Paths   []string
	Indexes bool
}

func (f *planFn) ProcessElement(ctx context.Context, _ []byte, emit func(work)) error {
	s, err := lookUp(f.Source)
	if err != nil {
		return err
	}
	return s.plan(ctx, f.Paths, f.Indexes, emit)
}

// readFn is a splittable DoFn. It claims anchors, so by the rule of ownership a
// runner may cut its restriction at any offset that is not yet claimed.
type readFn struct {
	Source string
}

func (*readFn) CreateInitialRestriction(w work) offsetrange.Restriction {
	return offsetrange.Restriction{End: inputformat.Split{Ranges: w.Ranges}.Len()}
}

func (*readFn) SplitRestriction(w work, r offsetrange.Restriction) []offsetrange.Restriction {
	return r.SizedSplits(w.Step)
}

func (*readFn) RestrictionSize(_ work, r offsetrange.Restriction) float64 { return r.Size() }

func (*readFn) CreateTracker(r offsetrange.Restriction) *sdf.LockRTracker {
	return sdf.NewLockRTracker(offsetrange.NewTracker(r))
}

func (f *readFn) ProcessElement(ctx context.Context, tracker *sdf.LockRTracker, w work, emit func(beam.T)) error {
	s, err := lookUp(f.Source)
	if err != nil {
		return err
	}
	restrictionsRead.Inc(ctx, 1)
	restriction := tracker.GetRestriction().(offsetrange.Restriction)
	split, offsets := w.within(restriction)
	ours, claimed := true, int64(-1)
	err = s.read(ctx, split, func(at inputformat.Position) bool {
		// A file may be longer than its table says. What lies past that goes with its last byte.
		object := offsets[at.Object.URL]
		if offset := min(object.Start+at.Anchor, object.End-1); offset != claimed {
			ours, claimed = tracker.TryClaim(offset), offset
		}
		return ours
	}, emit)
	if err == nil && ours {
		tracker.TryClaim(restriction.End) // says that no record is left
	}
	return err
}
