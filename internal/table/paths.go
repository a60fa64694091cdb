package table

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/inputformat/inputformat"
)

const local = "file"

var schemeSyntax = regexp.MustCompile(`^([a-zA-Z][-+.a-zA-Z0-9]*):/`)

// IsAbsolute reports whether a path in a table's metadata is a URL, or starts at a root.
func IsAbsolute(name string) bool {
	return strings.HasPrefix(name, "/") || schemeSyntax.MatchString(name)
}

// URL returns an absolute path in the metadata of the table at root as a store knows it. What
// lies in a bucket can never lead to a local file.
func URL(root, name string) (string, error) {
	home, _, _ := strings.Cut(root, "://")
	scheme, rest := local, name
	if m := schemeSyntax.FindStringSubmatch(name); m != nil {
		scheme, rest = strings.ToLower(m[1]), name[len(m[1])+len(":"):]
	}
	if scheme == "s3a" || scheme == "s3n" { // Hadoop's names
		scheme = "s3"
	}
	switch {
	case !IsAbsolute(name), scheme != home && (home != local || scheme != "s3"):
		return "", fmt.Errorf("%w: the table names %.300q, which is not in its store", inputformat.ErrUnsupported, name)
	case scheme == local:
		return "file://" + path.Clean(rest), nil
	}
	return scheme + ":" + rest, nil
}
