package main

import (
	"strings"
	"testing"
)

func TestSampleData(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out, nil, t.Setenv); err != nil || out.String() != "AT\t12000000\nBR\t24000000\nJP\t36000000\n" {
		t.Errorf("got %s, %v", &out, err)
	}
}
