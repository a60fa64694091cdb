package committed

import (
	"regexp"
	"strings"
)

var (
	// Iceberg's manifests may fill the pages before its metadata files.
	icebergFile = regexp.MustCompile(`^(v\d+|\d+-[-[:xdigit:]]+)(\.gz)?\.metadata\.json[^/]*$|^` + uuid.String() + `-m\d+\.avro$`)
	uuid        = regexp.MustCompile(`[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`)
)

// A Scanner finds the signs in the keys of a page. Its zero value is ready.
type Scanner struct {
	Signs []Sign // one of each kind for a directory

	seen map[Sign]bool
	// settled is a directory whose files cannot add to what its URL has shown.
	settled string
}

// See looks at the URL of an object or a directory.
func (s *Scanner) See(url string) {
	dir, name := split(url)
	if dir != s.settled {
		s.seeDirs(url)
	}
	if strings.HasPrefix(name, "_") && databricksMarker.MatchString(name) {
		s.add(dir, name, Databricks)
	}
}

// Take returns the signs that are new since it was last called.
func (s *Scanner) Take() (signs []Sign) {
	signs, s.Signs = s.Signs, nil
	return signs
}

func (s *Scanner) seeDirs(url string) {
	s.settled, _ = split(url)
	end := 0
	for name := range strings.SplitAfterSeq(s.settled, "/") {
		dir, below := url[:end], url[end+len(name):]
		end += len(name)
		switch {
		case name == deltaLog:
			s.add(dir, name, Delta)
		case name == hudiLog:
			s.add(dir, name, Hudi)
			return // Hudi keeps a table of its own in there
		case name == sinkLog:
			s.add(dir, name, Sink)
		case name == icebergLog && icebergFile.MatchString(below):
			s.add(dir, name, Iceberg)
		case name == icebergLog:
			s.settled = ""
			if below == "" {
				s.add(dir, name, MaybeIceberg)
			}
		case !looksTransactional(name):
		case isTransactional(name, below):
			s.add(dir, name, Hive)
		default:
			s.settled = ""
		}
	}
}

func (s *Scanner) add(dir, marker string, kind Kind) {
	key := Sign{Dir: dir, Kind: kind}
	if s.seen[key] {
		return
	}
	if s.seen == nil {
		s.seen = map[Sign]bool{}
	}
	s.seen[key] = true
	s.Signs = append(s.Signs, Sign{dir, marker, kind})
}

// IsOneOfMany tells partitions and the parts of a date, which are seldom tables unless all are.
func IsOneOfMany(dir string) bool {
	return isPartition(dir) || strings.Trim(dir[len(parent(dir)):], "0123456789-/") == ""
}

// Precedes reports whether the last key of a page is reason to probe a directory
// above it, and not to wait for the page that would show its marker.
func Precedes(url, dir string) bool {
	below := url[len(dir):]
	_, name := split(url)
	// The listing may leap over the rest of a directory that is not wanted.
	return strings.HasPrefix(below, icebergLog) || below < icebergLog && isWritersName(name) && !IsOneOfMany(dir)
}

// isWritersName holds for the files of the writers that we know.
func isWritersName(name string) bool {
	hasUUID := strings.Count(name, "-") >= 4 && uuid.MatchString(name)
	return hasUUID || isParquet(name) || transactionOf(name) != ""
}

func isParquet(name string) bool {
	return strings.HasSuffix(name, ".parquet") || strings.HasSuffix(name, ".parq")
}

// MayBeOfTable reports whether a file is named as the data files of tables are. Those may have no
// extension: Trino's names end in a UUID, and Hive's are such as 000000_0 or bucket_00000.
func MayBeOfTable(url string) bool {
	_, name := split(url)
	isHives := plainFile.MatchString(name) || acidFile.MatchString(name)
	return isWritersName(name) || isHives || strings.HasSuffix(name, ".avro") || strings.HasSuffix(name, ".orc")
}
