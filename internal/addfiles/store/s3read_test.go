package store_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/store"
)

func partial(etag, contentRange, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("ETag", etag)
		w.Header().Set("Content-Range", contentRange)
		w.WriteHeader(http.StatusPartialContent)
		_, _ = w.Write([]byte(body))
	}
}

// signatureOf signs a request again, from what has arrived of it.
func signatureOf(t *testing.T, r *http.Request) string {
	_, signed, _ := strings.Cut(r.Header.Get("Authorization"), "SignedHeaders=")
	signed, _, _ = strings.Cut(signed, ",")
	again, err := http.NewRequestWithContext(t.Context(), r.Method, "http://"+r.Host+r.RequestURI, http.NoBody)
	at, timeErr := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	if err := errors.Join(err, timeErr); err != nil {
		return err.Error()
	}
	for name := range strings.SplitSeq(signed, ";") {
		if name != "host" {
			again.Header.Set(name, r.Header.Get(name))
		}
	}
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
	keys := aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}
	if err := signer.SignHTTP(t.Context(), keys, again, r.Header.Get("X-Amz-Content-Sha256"), "s3", "us-east-1", at); err != nil {
		return err.Error()
	}
	return again.Header.Get("Authorization")
}

func TestALaterReadFromS3SendsWhatTheSDKWould(t *testing.T) {
	var sent []string
	stores := func() store.Store {
		all, _ := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if got, want := r.Header.Get("Authorization"), signatureOf(t, r); got != want {
				t.Errorf("%s is signed with %q, want %q", r.RequestURI, got, want)
			}
			sent = []string{r.RequestURI}
			for name, values := range r.Header {
				if name == "Authorization" || name == "X-Amz-Date" || name == "Amz-Sdk-Invocation-Id" || name == "Amz-Sdk-Request" {
					values = nil
				}
				sent = append(sent, name+": "+strings.Join(values, ","))
			}
			slices.Sort(sent)
			partial(`"v1"`, strings.Replace(r.Header.Get("Range"), "=", " ", 1)+"/10", "abc")(w, r)
		}))
		return bucketOf(t, all, "s3://b/")
	}
	read := func(bucket store.Store, key string, offset int64) []string {
		must(t, bucket.Read(t.Context(), store.Object{Path: "s3://b/" + key, Size: 10, ETag: "v1"}, offset, make([]byte, 3)))
		return sent
	}
	used := stores()
	read(used, "the first/k=%41+é", 7)
	for i, key := range []string{"a", "k=a%2Fb/a b+c.parquet", "é/日本?#&", "a//b/../c", "/a"} {
		if later, first := read(used, key, int64(i)), read(stores(), key, int64(i)); !slices.Equal(later, first) {
			t.Errorf("a later read sends %q, and a first one %q", later, first)
		}
	}
}

func TestALaterReadFromS3FailsAsAFirstOneDoes(t *testing.T) {
	type answers = []http.HandlerFunc
	good := partial(`"v1"`, "bytes 2-4/10", "234")
	for name, c := range map[string]struct {
		answers answers
		is      error
	}{
		"an internal error is repeated":      {answers: answers{refusal(500, "InternalError"), good}},
		"a body that breaks off is repeated": {answers: answers{partial(`"v1"`, "bytes 2-4/10", "2"), good}},
		"another ETag is a change":           {answers: answers{partial(`"v2"`, "bytes 2-4/10", "abc")}, is: store.ErrChanged},
		"another size is a change":           {answers: answers{partial("", "bytes 2-4/11", "abc")}, is: store.ErrChanged},
		"a missing key is not found":         {answers: answers{refusal(404, "NoSuchKey")}, is: store.ErrNotFound},
		"an expired token is a denial":       {answers: answers{refusal(400, "ExpiredToken")}, is: store.ErrDenied},
	} {
		t.Run(name, func(t *testing.T) {
			bucket, object, buf := inTurn(t, append(answers{good}, c.answers...)...), store.Object{Path: "s3://b/a", Size: 10, ETag: "v1"}, make([]byte, 3)
			must(t, bucket.Read(t.Context(), object, 2, make([]byte, 3)))
			if err := bucket.Read(t.Context(), object, 2, buf); !errors.Is(err, c.is) || err == nil && string(buf) != "234" {
				t.Errorf("read %q, with the error %v; want the error %v", buf, err, c.is)
			}
		})
	}
}
