package store

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// decodePage has the SDK read a page, with or without the short cut. It also returns how many entries took that.
func decodePage(t *testing.T, page string, isCut bool) (lines []string, cut int) {
	client := s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: aws.String("http://127.0.0.1"), Retryer: aws.NopRetryer{},
		HTTPClient: smithyhttp.ClientDoFunc(func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(page))}, nil
		}),
	})
	var first plainEntries
	out, err := client.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: aws.String("b")}, func(o *s3.Options) {
		if isCut {
			first.take(o)
		}
	})
	if err != nil {
		return []string{"an error"}, 0
	}
	for _, o := range slices.Concat(first, out.Contents) {
		lines = append(lines, fmt.Sprintf("%t %q %t %d %q %s %s", o.Key != nil, aws.ToString(o.Key), o.Size != nil, aws.ToInt64(o.Size), etag(o.ETag),
			aws.ToTime(o.LastModified).UTC().Format(time.RFC3339Nano), o.StorageClass))
	}
	return append(lines, fmt.Sprint(aws.ToBool(out.IsTruncated), aws.ToString(out.NextContinuationToken), len(out.CommonPrefixes))), len(first)
}

func TestTheShortCutThroughAListingGivesWhatTheSDKDoes(t *testing.T) {
	entries := []string{
		`<Contents><Key>a/k%3D1/x.parquet</Key><LastModified>2024-01-01T12:00:00.123Z</LastModified><ETag>&quot;e1&quot;</ETag><Size>12</Size><StorageClass>GLACIER</StorageClass></Contents>`,
		`<Contents><Key> a b </Key><ETag>"e2-3"</ETag><Size>0</Size><Owner><ID>1</ID><DisplayName>o</DisplayName></Owner><LastModified>2024-01-01T12:00:00Z</LastModified></Contents>`,
		`<Contents><Key>b</Key><ETag>&#34;e3&#34;</ETag><ChecksumAlgorithm>CRC32</ChecksumAlgorithm><Size>5</Size></Contents>`,
	}
	oddities := []string{
		"&amp;", "<!--", "-->", "<![CDATA[", "]]>", "\r\n", "é", "<", ">", "-", "<Size></Size>", "<Key>c</Key>", "<Key/>", "</Contents>", "<Contents>",
		"<RestoreStatus><IsRestoreInProgress>true</IsRestoreInProgress></RestoreStatus>", "<CommonPrefixes><Prefix>p/</Prefix></CommonPrefixes>",
	}
	random, cuts := rand.New(rand.NewPCG(1, 2)), 0
	for range 5000 {
		page := `<?xml version="1.0" encoding="UTF-8"?>` + "\n" + `<ListBucketResult xmlns="x"><Prefix/><IsTruncated>true</IsTruncated>`
		for range random.IntN(4) {
			page += entries[random.IntN(len(entries))]
		}
		page += "<NextContinuationToken>n</NextContinuationToken></ListBucketResult>"
		for range random.IntN(3) {
			at := random.IntN(len(page))
			if random.IntN(2) == 0 {
				at = strings.LastIndex(page[:at], ">") + 1
			}
			page = page[:at] + oddities[random.IntN(len(oddities))] + page[at:]
		}
		if random.IntN(10) == 0 {
			page = page[:random.IntN(len(page))]
		}
		want, _ := decodePage(t, page, false)
		got, cut := decodePage(t, page, true)
		if cuts += cut; !slices.Equal(got, want) {
			t.Fatalf("%s\ngives %q, want %q", page, got, want)
		}
	}
	if cuts < 1000 {
		t.Errorf("only %d entries took the short cut", cuts)
	}
}
