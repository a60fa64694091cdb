package main

import (
	"testing"

	"github.com/inputformat/inputformat/internal/sample"
)

func TestSnippetsAreFromThisExample(t *testing.T) {
	sample.CheckSnippets(t, "../../docs/your-own-format.md")
}
