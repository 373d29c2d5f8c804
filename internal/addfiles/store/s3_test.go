package store_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
	"terraform.local/terraform-provider-iceberg/internal/addfiles/store/storetest"
)

func refusal(status int, code string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
	}
}

func answer(etag, contentRange, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("ETag", etag)
		w.Header().Set("Content-Range", contentRange)
		_, _ = fmt.Fprint(w, body)
	}
}

// inTurn gives each answer once, and fails the test at a further request.
func inTurn(t *testing.T, answers ...http.HandlerFunc) store.Store {
	var requests atomic.Int32
	stores, _ := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := int(requests.Add(1))
		if n > len(answers) {
			t.Errorf("request %d was not expected", n)
			return
		}
		answers[n-1](w, r)
	}))
	return bucketOf(t, stores, "s3://b/")
}

func TestAReadFromS3GivesTheListedVersionOrSaysWhyNot(t *testing.T) {
	type answers = []http.HandlerFunc
	good := answer(`"v1"`, "bytes 2-4/10", "234")
	for name, c := range map[string]struct {
		answers answers
		is      error
		says    string
	}{
		"an internal error is repeated":       {answers: answers{refusal(500, "InternalError"), good}},
		"a body that breaks off is repeated":  {answers: answers{answer(`"v1"`, "bytes 2-4/10", "2"), good}},
		"another ETag is a change":            {answers: answers{answer(`"v2"`, "bytes 2-4/10", "abc")}, is: store.ErrChanged},
		"another size is a change":            {answers: answers{answer("", "bytes 2-4/11", "abc")}, is: store.ErrChanged},
		"a missing key is not found":          {answers: answers{refusal(404, "NoSuchKey")}, is: store.ErrNotFound},
		"an expired token is a denial":        {answers: answers{refusal(400, "ExpiredToken")}, is: store.ErrDenied},
		"an ignored range is not taken":       {answers: answers{answer(`"v1"`, "", "0123456789")}, says: "ignored the range"},
		"an archived object is not a denial":  {answers: answers{refusal(403, "InvalidObjectState")}, says: "must be restored"},
		"a bucket elsewhere names its remedy": {answers: answers{refusal(301, "PermanentRedirect")}, says: "set s3.region"},
	} {
		t.Run(name, func(t *testing.T) {
			buf := make([]byte, 3)
			err := inTurn(t, c.answers...).Read(t.Context(), store.Object{Path: "s3://b/a", Size: 10, ETag: "v1"}, 2, buf)
			switch {
			case c.says != "":
				if err == nil || !strings.Contains(err.Error(), c.says) || errors.Is(err, store.ErrDenied) {
					t.Errorf("error = %v, want %q", err, c.says)
				}
			case !errors.Is(err, c.is), err == nil && string(buf) != "234":
				t.Errorf("read %q, with the error %v; want the error %v", buf, err, c.is)
			}
		})
	}
}

func TestAPeekAtS3TakesOnlyAMissingBucketForNoFolder(t *testing.T) {
	for name, c := range map[string]struct {
		answer        http.HandlerFunc
		fails, denied bool
	}{
		"a missing bucket has no folder":   {answer: refusal(404, "NoSuchBucket")},
		"a denial is a denial":             {answer: refusal(403, "AccessDenied"), fails: true, denied: true},
		"any other error stays what it is": {answer: refusal(400, "InvalidArgument"), fails: true},
	} {
		t.Run(name, func(t *testing.T) {
			paths, err := inTurn(t, c.answer).Peek(t.Context(), "s3://b/t/_delta_log/")
			if paths != nil || (err != nil) != c.fails || errors.Is(err, store.ErrDenied) != c.denied {
				t.Errorf("got %v, with the error %v", paths, err)
			}
		})
	}
}

func TestADirectoryBucketReportsNoFolderEvenIfItsKeysHappenToBeInOrder(t *testing.T) {
	const bucket = "s3://b--use1-az4--x-s3/"
	keys := []string{"lake/a/part", "lake/b/part"}
	listings := &orderedBucket{keys: keys, compare: strings.Compare}
	stores, _ := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !r.URL.Query().Has("session") {
			listings.ServeHTTP(w, r)
			return
		}
		_, _ = fmt.Fprint(w, `<CreateSessionResult><Credentials><AccessKeyId>test</AccessKeyId><SecretAccessKey>test</SecretAccessKey>
			<SessionToken>test</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration></Credentials></CreateSessionResult>`)
	}))
	listing, err := storetest.List(t, bucketOf(t, stores, bucket), bucket+"lake/", store.ListOptions{})
	if err != nil || len(listing.Objects) != len(keys) || len(listing.Done) > 0 {
		t.Errorf("listed %+v, with the error %v", listing, err)
	}
}
