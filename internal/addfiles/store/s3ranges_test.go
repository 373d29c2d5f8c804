package store

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// orderedBucket answers listings with its keys in the order of compare.
type orderedBucket struct {
	keys    []string
	compare func(a, b string) int
}

func (b orderedBucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	type object struct {
		Key  string
		Size int
	}
	type folder struct{ Prefix string }
	var page struct {
		XMLName               xml.Name `xml:"ListBucketResult"`
		IsTruncated           bool
		NextContinuationToken string
		Contents              []object
		CommonPrefixes        []folder
	}
	query := r.URL.Query()
	prefix, after := query.Get("prefix"), query.Get("continuation-token")+query.Get("start-after")
	for _, key := range b.keys {
		rest, below := strings.CutPrefix(key, prefix)
		switch name, _, deeper := strings.Cut(rest, "/"); {
		case !below || after != "" && b.compare(key, after) <= 0:
		case deeper && query.Has("delimiter"):
			page.CommonPrefixes = slices.Compact(append(page.CommonPrefixes, folder{prefix + name + "/"}))
		case len(page.Contents) == pageSize:
			page.IsTruncated = true
		default:
			page.Contents, page.NextContinuationToken = append(page.Contents, object{Key: key}), key
		}
	}
	_ = xml.NewEncoder(w).Encode(page)
}

func TestALongListingHasEveryKeyOnceInAnyOrderOfKeys(t *testing.T) {
	orders := map[string]func(a, b string) int{
		"bytewise, as on S3":                strings.Compare,
		"folder by folder, as on SeaweedFS": func(a, b string) int { return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/")) },
		"backwards":                         func(a, b string) int { return strings.Compare(b, a) },
	}
	lakes := map[string]map[string]int{
		"folders that begin alike": {"a/": 1000, "orders/": 700, "orders-eu/": 1200, "orders.v2/": 3, "orders_us/": 1000, "z/deep/": 5, "": 2},
		"one folder":               {"": 3500},
		"one page":                 {"a/": 1000},
		"nothing":                  {},
	}
	for order, compare := range orders {
		for name, folders := range lakes {
			t.Run(name+", "+order, func(t *testing.T) {
				var keys, want, got []string
				for folder, files := range folders {
					for n := range files {
						key := fmt.Sprintf("lake/%spart-%05d", folder, n)
						keys, want = append(keys, key), append(want, "s3://b/"+key)
					}
				}
				slices.SortFunc(keys, compare)
				server := httptest.NewServer(orderedBucket{keys, compare})
				defer server.Close()
				bucket, err := New(map[string]string{
					"s3.endpoint": server.URL, "s3.region": "us-east-1", "s3.access-key-id": "test", "s3.secret-access-key": "test",
				}, 4).For(t.Context(), "s3://b/lake/")
				if err != nil {
					t.Fatal(err)
				}
				var mu sync.Mutex
				err = bucket.List(t.Context(), "s3://b/lake/", ListOptions{}, func(batch Batch) {
					mu.Lock()
					defer mu.Unlock()
					got = append(got, paths(batch.Objects)...)
				})
				slices.Sort(got)
				slices.Sort(want)
				if err != nil || !slices.Equal(got, want) {
					t.Errorf("listed %d keys of %d, with the error %v", len(got), len(want), err)
				}
			})
		}
	}
}
