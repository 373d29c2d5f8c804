package objectstore

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

const pageSize = 1000

// list answers ListObjectsV2. A continuation token is the next key, in hexadecimal.
func (s *shelf) list(w http.ResponseWriter, query url.Values) {
	resume, err := hex.DecodeString(query.Get("continuation-token"))
	if err != nil || query.Get("list-type") != "2" {
		refuse(w, http.StatusBadRequest, "InvalidArgument")
		return
	}
	most := pageSize
	if asked, err := strconv.Atoi(query.Get("max-keys")); err == nil {
		most = min(asked, most)
	}
	prefix, delimiter, encode, encoding := query.Get("prefix"), query.Get("delimiter"), html.EscapeString, ""
	if query.Get("encoding-type") == "url" {
		encode = func(key string) string { return strings.ReplaceAll(url.QueryEscape(key), "%2F", "/") }
		encoding = "<EncodingType>url</EncodingType>"
	}

	var files, folders bytes.Buffer
	at, _ := s.find(max(prefix, string(resume), query.Get("start-after")+"\x00"))
	remains := func() bool { return at < len(s.objects) && strings.HasPrefix(s.objects[at].key, prefix) }
	count := 0
	for ; count < most && remains(); count++ {
		o := s.objects[at]
		if name, _, deeper := strings.Cut(o.key[len(prefix):], delimiter); deeper && delimiter != "" {
			fmt.Fprintf(&folders, "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>", encode(prefix+name+delimiter))
			at, _ = s.find(prefix + name + delimiter + "\xff")
			continue
		}
		fmt.Fprintf(&files, "<Contents><Key>%s</Key><LastModified>%s</LastModified><ETag>&quot;%s&quot;</ETag><ChecksumAlgorithm>CRC64NVME</ChecksumAlgorithm>"+
			"<ChecksumType>FULL_OBJECT</ChecksumType><Size>%d</Size><StorageClass>STANDARD</StorageClass></Contents>",
			encode(o.key), o.modified.Format("2006-01-02T15:04:05.000Z"), strings.Trim(o.etag, `"`), o.size)
		at++
	}
	next := ""
	if remains() {
		next = fmt.Sprintf("<NextContinuationToken>%x</NextContinuationToken>", s.objects[at].key)
	}
	w.Header().Set("Content-Type", "application/xml")
	_, _ = fmt.Fprintf(w, `<?xml version="1.0" encoding="UTF-8"?>`+"\n"+`<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">`+ // As in refuse.
		"<Name>%s</Name><Prefix>%s</Prefix>%s<KeyCount>%d</KeyCount><MaxKeys>%d</MaxKeys>%s<IsTruncated>%t</IsTruncated>%s%s</ListBucketResult>",
		bucket, encode(prefix), next, count, most, encoding, remains(), files.Bytes(), folders.Bytes())
}
