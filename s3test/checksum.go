package s3test

import (
	"encoding/base64"
	"encoding/hex"
	"hash/crc32"
	"io"
	"net/http"
	"strings"
)

// setChecksum gives an answer the checksum that S3 would: that of a whole object,
// if asked for. gofakes3 repeats an upload's, also on ranges and after an overwrite.
func (o *response) setChecksum() {
	header := o.Header()
	for name := range header {
		if strings.HasPrefix(name, "X-Amz-Checksum-") {
			header.Del(name)
		}
	}
	isAsked := o.request.Header.Get("X-Amz-Checksum-Mode") == "ENABLED"
	if !o.isObject || !isAsked || o.status != http.StatusOK {
		return
	}
	bucket, key := target(o.request)
	object, err := o.server.backend.GetObject(bucket, key, nil)
	if err != nil {
		return // it has just been deleted
	}
	defer object.Contents.Close()
	if hex.EncodeToString(object.Hash) != strings.Trim(header.Get("ETag"), `"`) {
		return // the answer is of another version
	}
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, object.Contents)
	must(err)
	header.Set("X-Amz-Checksum-Crc32", base64.StdEncoding.EncodeToString(sum.Sum(nil)))
	header.Set("X-Amz-Checksum-Type", "FULL_OBJECT")
}
