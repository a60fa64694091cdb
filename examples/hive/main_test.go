package main

import (
	"strings"
	"testing"
)

func TestSampleTable(t *testing.T) {
	const want = `["1","kettle","24.90"]
["2","teapot",null]
`
	var out strings.Builder
	if err := run(t.Context(), &out, nil); err != nil || out.String() != want {
		t.Errorf("got %s, %v", &out, err)
	}
}
