package jobtest_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/delta"
	"github.com/inputformat/inputformat/iceberg"
	"github.com/inputformat/inputformat/incremental"
	"github.com/inputformat/inputformat/internal/sample"
	"github.com/inputformat/inputformat/tabular"
	"github.com/inputformat/inputformat/text"
)

func (l *lake) shardJob(index, count int, fn incremental.Func[line, totals]) *job {
	in := &inputformat.Input[line]{Store: l, Format: text.Lines{}, Paths: []string{dir}, SplitSize: 500, Shard: inputformat.Shard{Index: index, Count: count}}
	return incremental.New(in, fmt.Sprint(statePlace, index), fn)
}

func TestFollowReadsWhatArrivesUntilItsContextEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLake()
		l.add("b", 10)
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute+time.Second)
		defer cancel()
		time.AfterFunc(150*time.Second, func() { l.add("a", 5) })
		j := l.shardJob(0, 1, inOrder)
		var commits []time.Duration
		began := time.Now()
		j.Func = func(ctx context.Context, b *batch, sums *totals) error {
			commits = append(commits, time.Since(began))
			return inOrder(ctx, b, sums)
		}
		got, err := j.Follow(ctx, time.Minute)
		if err != nil || !maps.Equal(got, totals{"a": whole(5), "b": whole(10)}) || fmt.Sprint(commits) != "[0s 3m0s]" || ctx.Err() == nil {
			t.Errorf("%v after batches at %v; %v", got, commits, err)
		}

		l.add("c", 5)
		if got, err := l.shardJob(0, 1, upTo(2)).Follow(t.Context(), time.Minute); err != nil || got["c"] != whole(2) {
			t.Errorf("a function that stops gives %v, %v", got, err)
		}
		l.add("b", 11)
		if _, err := l.shardJob(0, 1, inOrder).Follow(t.Context(), time.Minute); !errors.Is(err, incremental.ErrOverwritten) {
			t.Errorf("a run that fails gives %v", err)
		}
	})
}

func TestEachShardGoesOnFromItsOwnState(t *testing.T) {
	l, want := newLake(), totals{}
	for round := range 5 {
		name := fmt.Sprint("o", round)
		l.add(name, 10+round*300)
		want[name] = whole(10 + round*300)
		if _, err := l.shardJob(round%3, 3, upTo(70)).Run(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	sums := totals{}
	for i := range 3 {
		got, err := l.shardJob(i, 3, inParallel).Run(t.Context())
		if err != nil || got["o4"][0] < 300 {
			t.Fatal(got, err)
		}
		for name, sum := range got {
			sums[name] = [2]int{sums[name][0] + sum[0], sums[name][1] + sum[1]}
		}
	}
	if !maps.Equal(sums, want) {
		t.Errorf("the shards have %v, and not %v", sums, want)
	}

	for _, change := range []func(*job){
		func(j *job) { j.Input.Shard.Count = 4 }, func(j *job) { j.Input.Shard.Index = 1 }, func(j *job) { j.Input.Shard.Count = 1 }, func(j *job) { j.Input.SplitSize++ },
	} {
		j := l.shardJob(0, 3, inOrder)
		j.Adopt = true
		change(j)
		if _, err := j.Run(t.Context()); !errors.Is(err, incremental.ErrOtherJob) {
			t.Errorf("shard %v takes the state of another: %v", j.Input.Shard, err)
		}
	}
	if head := string(l.objects[statePlace+"0"]); !strings.HasPrefix(head, `{"incremental":3,`) { // which a release without shards refuses
		t.Error(head)
	}
}

func TestATableIsSharedOnlyAtANamedSnapshot(t *testing.T) {
	tb := newTable(t, true)
	for _, c := range []struct {
		path, root string
		at         func(id *int64) inputformat.Format[tabular.Row]
	}{
		{"s3://lake/delta/", "s3://lake/delta", func(id *int64) inputformat.Format[tabular.Row] { return delta.Rows{At: delta.At{Version: id}} }},
		{tb.metadata(7), "s3://lake/iceberg", func(id *int64) inputformat.Format[tabular.Row] { return iceberg.Rows{At: iceberg.At{Snapshot: id}} }},
	} {
		input := func(id *int64, shard inputformat.Shard) *inputformat.Input[tabular.Row] {
			return &inputformat.Input[tabular.Row]{Store: tb.lake, Format: c.at(id), Paths: []string{c.path}, Shard: shard}
		}
		if _, err := sample.All(input(nil, inputformat.Shard{Count: 2})); len(inputformat.Remedies(err)) == 0 {
			t.Errorf("%s is shared at its latest snapshot: %v", c.path, err)
		}
		latest := input(nil, inputformat.Shard{})
		all, _ := sample.All(latest)
		id, isKnown := latest.Snapshots()[c.root]
		first, err := sample.All(input(&id, inputformat.Shard{Index: 0, Count: 2}))
		second, _ := sample.All(input(&id, inputformat.Shard{Index: 1, Count: 2}))
		if err != nil || !isKnown || len(all) == 0 || len(first)+len(second) != len(all) {
			t.Errorf("the shards have %d and %d of %d rows, at %v; %v", len(first), len(second), len(all), latest.Snapshots(), err)
		}
	}
}
