package storetest

import (
	"context"
	"slices"
)

// oddKeys change their meaning if they are parsed as URLs, globbed, trimmed or
// put into XML as they are. Some stand beside the key that they would turn into.
var oddKeys = []string{
	"a b", "a+b", "a%20b", "a%2Fb", "100%", "q", "q?x=1&y", "q#part", "s3:colon",
	"glob*", "glob1", "[x]{a,b}", `back\slash`, " lead", "trail ", `<&>"'`,
	"control\x01", "line\nfeed", "caf\u00e9", "東京/🙂", "dir +%41/x", "day=1/x",
}

// flatKeys need a store that does not keep keys as paths.
var flatKeys = []string{"p", "P", "p/q", "p//q", "p/./q", "p/../r", "r", "/rooted", "slash/", "cafe\u0301"}

func checkKeys(ctx context.Context, f *fixture) error {
	keys := oddKeys
	if !f.PathKeys {
		keys = slices.Concat(oddKeys, flatKeys)
	}
	if err := f.putAll(keys...); err != nil {
		return err
	}
	if err := f.expectReadable(ctx); err != nil {
		return err
	}
	for _, key := range keys {
		if err := f.expectBothListings(ctx, f.dir+key, ""); err != nil {
			return err
		}
		if err := f.expectBothListings(ctx, f.dir, f.dir+key); err != nil {
			return err
		}
	}
	return nil
}
