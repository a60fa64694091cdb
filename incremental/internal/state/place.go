package state

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/inputformat/inputformat/internal/listing"
	"github.com/inputformat/inputformat/internal/writing"
)

// inDirectory is the name of the head, where a directory is given for a state.
const inDirectory = "state.json"

// urlOf returns the URL of the head, from a place as a user spells it.
func urlOf(place string) (string, error) {
	if place == "" {
		return "", errors.New("the job has no state")
	}
	url, err := writing.URLOf(place)
	isDirectory := strings.HasSuffix(url, "/") || url == listing.Root(url)
	if writing.IsLocal(url) {
		info, err := os.Stat(writing.PathOf(url))
		isDirectory = isDirectory || err == nil && info.IsDir()
	}
	if isDirectory {
		url = strings.TrimSuffix(url, "/") + "/" + inDirectory
	}
	if writing.IsLocal(url) { // a rename would replace a link, and not the state
		if target, err := filepath.EvalSymlinks(writing.PathOf(url)); err == nil && isLink(writing.PathOf(url)) {
			return urlOf(target)
		}
	}
	return url, err
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
