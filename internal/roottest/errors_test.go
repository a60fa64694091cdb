package roottest_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/inputformat/inputformat"
)

func TestRemediesAreValuesThatCanBeReworded(t *testing.T) {
	advised := inputformat.Advise(fmt.Errorf(`%w: a cell says "set Header"`, inputformat.ErrCorrupt),
		inputformat.Remedy{When: "if it has a title", Field: "Header", Value: 2}, inputformat.Remedy{Field: "Strict", Value: false})
	err := errors.Join(errors.New("first"), &inputformat.Error{URL: "s3://b/k", Offset: 7, Err: advised})
	equal(t, []string{err.Error(), inputformat.Reword(err, func(r inputformat.Remedy) string { return "--" + r.Field })}, []string{
		"first\ns3://b/k at offset 7: corrupt data: a cell says \"set Header\"; if it has a title, set Header to 2; do not set Strict",
		"first\ns3://b/k at offset 7: corrupt data: a cell says \"set Header\"; if it has a title, --Header; --Strict",
	})
	if len(inputformat.Remedies(err)) != 2 || !errors.Is(err, inputformat.ErrCorrupt) {
		t.Errorf("got %v", inputformat.Remedies(err))
	}
}
