package restcatalog

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

const (
	scheme      = "s3://"
	endpointKey = "s3.endpoint"

	// Credentials are renewed so long before they expire, or halfway if they last less than twice that.
	renewalLead = 5 * time.Minute
	// assumedLife is the least that AWS gives, and is taken where a catalog names no time.
	assumedLife = 15 * time.Minute
)

// grants are one answer of the catalog: the current metadata file, and the settings for each directory of the table.
type grants struct {
	metadata string
	byDir    map[string]properties
	time     time.Time
}

var hadoopScheme = regexp.MustCompile(`^s3[an]://`)

func asS3(url string) string  { return hadoopScheme.ReplaceAllLiteralString(url, scheme) }
func dirOf(url string) string { return url[:strings.LastIndexByte(url, '/')+1] }

// grantsOf gives each directory the table's settings, and over those the credentials with the longest prefix
// that fits. A prefix above the table, such as its bucket or just "s3", holds for the table's own directories only.
func grantsOf(a *answer) *grants {
	g := &grants{metadata: asS3(a.MetadataLocation), byDir: map[string]properties{}, time: time.Now()}
	location := asS3(cmp.Or(a.Metadata.Location, strings.TrimSuffix(dirOf(g.metadata), "metadata/")))
	dirs := []string{dirOf(g.metadata), location, a.Metadata.Properties.DataPath}
	for _, c := range a.Credentials {
		if !strings.HasPrefix(location+"/", asS3(c.Prefix)) {
			dirs = append(dirs, c.Prefix)
		}
	}
	for _, dir := range dirs {
		dir = strings.TrimSuffix(asS3(dir), "/") + "/"
		if !strings.HasPrefix(dir, scheme) || dir == scheme {
			continue
		}
		best, longest := properties(nil), -1
		for _, c := range a.Credentials {
			if prefix := asS3(c.Prefix); strings.HasPrefix(dir, prefix) && len(prefix) > longest {
				best, longest = c.Config, len(prefix)
			}
		}
		g.byDir[dir] = properties{}
		maps.Copy(g.byDir[dir], a.Config)
		maps.Copy(g.byDir[dir], best)
	}
	return g
}

// find returns the deepest directory above a URL that has settings. Without one, it returns no settings.
func (g *grants) find(url string) (deepest string, _ properties) {
	for dir := range g.byDir {
		if strings.HasPrefix(url, dir) && len(dir) > len(deepest) {
			deepest = dir
		}
	}
	return deepest, g.byDir[deepest]
}

func (p properties) keys() aws.Credentials {
	return aws.Credentials{AccessKeyID: p["s3.access-key-id"], SecretAccessKey: p["s3.secret-access-key"], SessionToken: p["s3.session-token"]}
}

// keysFor returns the credentials of a directory. They say that they expire when it is time to renew them.
func (g *grants) keysFor(dir string) aws.Credentials {
	_, p := g.find(dir)
	keys, life := p.keys(), assumedLife
	if millis, err := strconv.ParseInt(cmp.Or(p["s3.session-token-expires-at-ms"], p["expiration-time"]), 10, 64); err == nil {
		life = time.UnixMilli(millis).Sub(g.time)
	}
	keys.CanExpire, keys.Expires = true, g.time.Add(life-min(renewalLead, life/2))
	return keys
}

// clientFor returns your own client of S3, with the catalog's settings for a directory.
func (s *Store) clientFor(dir string, p properties) *s3.Client {
	return s3.New(s.Client().Options(), func(o *s3.Options) {
		o.Region = cmp.Or(p["client.region"], p["s3.region"], o.Region)
		if endpoint := p[endpointKey]; s.config.Endpoint == "" && hostOf(endpoint) != "" {
			o.BaseEndpoint, o.UsePathStyle = &endpoint, !strings.EqualFold(p["s3.path-style-access"], "false")
		}
		if p.keys().AccessKeyID != "" {
			o.Credentials = aws.NewCredentialsCache(&provider{store: s, dir: dir})
		}
	})
}

// A provider gives the credentials of one directory. Its cache calls it once at a time.
type provider struct {
	store *Store
	dir   string
	last  *grants // whose credentials it gave
}

// Retrieve implements [aws.CredentialsProvider]. It asks the catalog, unless a listing has just done so.
func (p *provider) Retrieve(ctx context.Context) (_ aws.Credentials, err error) {
	g := p.store.latest.Load()
	if keys := g.keysFor(p.dir); g == p.last || keys.Expired() {
		const patience = 30 * time.Second // the cache has taken the caller's deadline away
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		if g, err = p.store.ask(ctx); err != nil {
			return aws.Credentials{}, err
		}
	}
	p.last = g
	if keys := g.keysFor(p.dir); keys.HasKeys() {
		return keys, nil
	}
	return aws.Credentials{}, errors.New("the catalog no longer hands out credentials for this directory")
}
