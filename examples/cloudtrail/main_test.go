package main

import (
	"strings"
	"testing"
)

func TestSampleData(t *testing.T) {
	const want = `  1392 {"s3.amazonaws.com" "GetObject" "NoSuchKey"}
  1344 {"sts.amazonaws.com" "AssumeRole" "AccessDenied"}
4800 events in 48 objects
`
	var out strings.Builder
	if err := run(t.Context(), &out, nil); err != nil || out.String() != want {
		t.Errorf("got %s, %v", &out, err)
	}
}
