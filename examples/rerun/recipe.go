package main

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/inputformat/inputformat"
	"github.com/inputformat/inputformat/text"
)

const marker, partPrefix = "_SUCCESS", "part-"

// run leaves in out exactly the parts of a new plan, and a marker that lists them.
func run(ctx context.Context, in *inputformat.Input[text.View], out directory, version string) error {
	nameOf := func(s inputformat.Split) string { return partPrefix + version + "-" + s.ID() }

	// 1. Take back the mark of success.
	if err := out.Delete(ctx, marker); err != nil {
		return err
	}

	// 2. Plan anew, and write the parts that are not there.
	written, err := out.List(ctx)
	if err != nil {
		return err
	}
	planned := map[string]bool{}
	job := in.Resume(func(yield func(inputformat.Split, error) bool) {
		for split, err := range in.Splits(ctx) {
			name := nameOf(split)
			planned[name] = true
			isDone := err == nil && written[name]
			if !isDone && !yield(split, err) {
				return
			}
		}
	})
	defer job.Close()
	err = job.Scan(ctx, func(ctx context.Context, r *inputformat.RecordReader[text.View]) error {
		part, err := process(r)
		if err != nil {
			return err // half a part would pass for a whole one in the next run
		}
		return out.Put(ctx, nameOf(r.Split()), part)
	})
	if err != nil {
		return err
	}

	// 3. Delete the parts of other plans.
	if err := deleteOthers(ctx, out, planned); err != nil {
		return err
	}

	// 4. Mark success, with the list of parts.
	return out.Put(ctx, marker, manifestOf(out, planned))
}

func deleteOthers(ctx context.Context, out directory, planned map[string]bool) error {
	present, err := out.List(ctx)
	if err != nil {
		return err
	}
	for name := range present {
		isStale := strings.HasPrefix(name, partPrefix) && !planned[name]
		if !isStale {
			continue
		}
		if err := out.Delete(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// manifestOf gives a URL on each line, as package manifest reads them.
func manifestOf(out directory, parts map[string]bool) (lines []byte) {
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		lines = append(lines, out.URL(name)+"\n"...)
	}
	return lines
}
