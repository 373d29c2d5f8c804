package store

import (
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	smithytime "github.com/aws/smithy-go/time"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// plainEntries are the first entries of a page of a listing, as far as they are written in the usual way. They are taken out of the
// answer before the SDK sees it, since its XML decoder is slow. The SDK decodes and checks all the rest, which has any later entries.
type plainEntries []types.Object

// take is an option of the call for a page.
func (p *plainEntries) take(o *s3.Options) {
	const longestPage = 8 << 20
	next := o.HTTPClient
	o.HTTPClient = smithyhttp.ClientDoFunc(func(request *http.Request) (*http.Response, error) {
		response, err := next.Do(request)
		if err != nil || response.StatusCode != http.StatusOK {
			return response, err
		}
		var page strings.Builder
		// The SDK meets any failure again, as it reads on.
		_, _ = io.CopyN(&page, response.Body, longestPage)
		var rest string
		*p, rest = cutEntries(page.String())
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(strings.NewReader(rest), response.Body), response.Body}
		return response, nil
	})
}

// plainHead is the start of a page after which an entry is certainly a child of the root, and in no comment.
var plainHead = regexp.MustCompile(`^(?:<\?xml [^<>]*\?>)?\s*<ListBucketResult(?: xmlns="[^<>"]*")?>(?:\s*<\w+>[^<]*</\w+>|\s*<\w+/>)*\s*$`)

// cutEntries returns a page's first plain entries, and the page without them.
func cutEntries(page string) (entries []types.Object, rest string) {
	start := strings.Index(page, "<Contents>")
	if start < 0 || !plainHead.MatchString(page[:start]) {
		return nil, page
	}
	entries, rest = make([]types.Object, 0, strings.Count(page, "</Contents>")), page[start:]
	for {
		entry, after, ok := cutEntry(rest)
		if !ok {
			return entries, page[:start] + rest
		}
		entries, rest = append(entries, entry), after
	}
}

// cutEntry sets only the fields that a listing uses.
func cutEntry(text string) (o types.Object, rest string, ok bool) {
	values := new(struct {
		key, etag string
		size      int64
		modified  time.Time
	})
	rest, ok = strings.CutPrefix(text, "<Contents>")
	for ok {
		if after, ends := strings.CutPrefix(rest, "</Contents>"); ends {
			return o, after, true
		}
		var (
			name, value string
			err         error
		)
		name, value, rest = cutField(rest)
		switch name {
		case "Key":
			values.key, o.Key = value, &values.key
		case "ETag":
			value = unquoted(value)
			// The copy lets go of the page.
			values.etag, o.ETag = strings.Clone(value), &values.etag
		case "Size":
			values.size, err = strconv.ParseInt(value, 10, 64)
			o.Size = &values.size
		case "LastModified":
			values.modified, err = smithytime.ParseDateTime(value)
			o.LastModified = &values.modified
		case "StorageClass":
			o.StorageClass = types.ObjectStorageClass(value)
		case "ChecksumAlgorithm", "ChecksumType":
		default:
			return o, "", false
		}
		ok = err == nil && isPlain(value)
		rest = skipOwner(rest)
	}
	return o, "", false
}

// cutField takes an element that holds only text. The name is "" if there is none such.
func cutField(text string) (name, value, rest string) {
	text, opens := strings.CutPrefix(text, "<")
	name, text, _ = strings.Cut(text, ">")
	value, text, _ = strings.Cut(text, "</")
	closed, rest, closes := strings.Cut(text, ">")
	if !opens || !closes || closed != name {
		return "", "", ""
	}
	return name, value, rest
}

// skipOwner passes an element that some stores send unasked.
func skipOwner(text string) string {
	rest, ok := strings.CutPrefix(text, "<Owner>")
	for ok {
		if after, ends := strings.CutPrefix(rest, "</Owner>"); ends {
			return after
		}
		var name, value string
		name, value, rest = cutField(rest)
		ok = (name == "ID" || name == "DisplayName") && isPlain(value)
	}
	return text
}

// unquoted removes the escaped quotes around an ETag.
func unquoted(etag string) string {
	for _, quote := range [...]string{"&quot;", "&#34;"} {
		if inner, opens := strings.CutPrefix(etag, quote); opens && strings.HasSuffix(inner, quote) {
			return strings.TrimSuffix(inner, quote)
		}
	}
	return etag
}

// isPlain reports whether XML takes a text as it stands.
func isPlain(text string) bool {
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '&' || c == '<' || c == '>' {
			return false
		}
	}
	return true
}
