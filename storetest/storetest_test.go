package storetest_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/inputformat/inputformat/storetest"
)

func TestCheckAllowsWhatTheContractDoes(t *testing.T) {
	for _, quirk := range []string{"", "is unordered", "starts with an empty page", "keeps versions", "has undated bodies", "ends with its last bytes"} {
		if err := storetest.Check(t.Context(), harness(quirk)); err != nil {
			t.Errorf("a store that %s: %v", quirk, err)
		}
	}
}

func TestCheckFindsFlaws(t *testing.T) {
	for flaw, complaint := range map[string]string{
		"sorts by directory":             `listing: .*must ascend`,
		"sorts by UTF-16":                `listing: .*must ascend`,
		"is unordered in secret":         `listing: .*must ascend`,
		"turns unordered":                `listing: .*a page is Unordered`,
		"ignores After":                  `listing: .*After .*does not belong`,
		"includes After":                 `listing: .*After .*does not belong`,
		"lists the directory of After":   `listing: .*After .*the directory .*does not belong`,
		"ignores Delimited":              `listing: .*Delimited.*the object .*does not belong`,
		"drops the slash of a directory": `paging: .*the directory .*does not belong`,
		"lists only whole directories":   `listing: .*does not belong`,
		"hides dot files":                `listing: .*lacks .*\.dot`,
		"drops empty objects":            `listing: .*lacks .*empty`,
		"lists no sizes":                 `listing: .*of 0 bytes`,

		"gives no token":              `paging: .*lacks`,
		"loses a key between pages":   `paging: .*lacks`,
		"repeats a key between pages": `paging: .*must ascend`,
		"is unordered and repeats":    `paging: .*came before`,
		"repeats its token":           `paging: .*came twice`,
		"has no end":                  `paging: .*no end`,
		"spends its tokens":           `paging: .*second time`,
		"needs After with a token":    `paging: .*After`,

		"unescapes keys":               `keys: Stat.*%`,
		"cuts keys at a question mark": `keys: Stat.*\?`,
		"cleans keys":                  `keys: Stat.*//rooted`,
		"lists a plus as a space":      `keys: List`,

		"misses empty objects":            `stat: .*empty.*not found`,
		"takes a directory for an object": `stat: .*where there is none`,
		"has its own not found":           `stat: .*must fail with ErrNotFound`,
		"blames the bucket":               `stat: .*must fail with ErrNotFound`,

		"takes end as inclusive": `ranges: .*past its end`,
		"starts at 0":            `ranges: .*another place`,
		"cuts long bodies":       `ranges: .*short`,
		"wraps io.EOF":           `ranges: .*io.EOF itself`,
		"fails its checksum":     `ranges: .*reading the body`,
		"knows no AnyETag":       `ranges: .*changed`,
		"pins by time":           `ranges: .*changed`,

		"pins nothing":                  `versions: .*wrong bytes`,
		"pins by size":                  `versions: .*same size.*wrong bytes`,
		"lists no ETags":                `versions: .*wrong bytes`,
		"has its own changed":           `versions: .*precondition failed`,
		"calls the deleted unavailable": `versions: with a delete: want`,
		"keeps the deleted":             `versions: with a delete: Stat`,
		"forgets versions":              `versions: .*must outlast`,
		"overwrites under a body":       `versions: .*the open body`,

		"dates a body from the request": `modified: .*Stat says`,
		"lists no times":                `modified: .*not to a listing`,

		"List ignores its context":      `cancellation: List succeeds`,
		"Stat ignores its context":      `cancellation: Stat succeeds`,
		"Get ignores its context":       `cancellation: Get succeeds`,
		"hides the context's error":     `cancellation: .*must wrap`,
		"ends a cancelled body quietly": `cancellation: the open body.*short`,

		"shares a cursor": `concurrency: with several bodies open`,
	} {
		t.Run(flaw, func(t *testing.T) {
			err := storetest.Check(t.Context(), harness(flaw))
			if !regexp.MustCompile("(?m)^" + complaint).MatchString(fmt.Sprint(err)) {
				t.Errorf("want a line like %q, got: %v", complaint, err)
			}
		})
	}
}

func TestCheckFindsFlawsOfTheHarness(t *testing.T) {
	for complaint, spoil := range map[string]func(*storetest.Harness){
		"needs a Store, Put and Delete": func(h *storetest.Harness) { h.Delete = nil },
		"does not end in a slash":       func(h *storetest.Harness) { h.Root += "dir" },
		"the harness's Put":             func(h *storetest.Harness) { h.Put = func(string, []byte) error { return errors.New("full") } },
		"PageSize of 1 is wrong":        func(h *storetest.Harness) { *h, h.PageSize = harness("has one page"), 1 },
	} {
		h := harness("")
		spoil(&h)
		err := storetest.Check(t.Context(), h)
		if !strings.Contains(fmt.Sprint(err), complaint) {
			t.Errorf("want %q, got: %v", complaint, err)
		}
	}
}
