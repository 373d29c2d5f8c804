package store

import (
	"errors"
	"net/http"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"golang.org/x/oauth2"
	"google.golang.org/api/googleapi"
)

func TestFailuresOfGCSAndAzureAreToldApart(t *testing.T) {
	type verdict struct{ denied, changed, repeated, throttled bool }
	for name, c := range map[string]struct {
		err  error
		want verdict
	}{
		"an expired token on GCS is a denial": {&googleapi.Error{Code: 401}, verdict{denied: true}},
		"a missing role on Azure is a denial": {&azcore.ResponseError{StatusCode: 403, RawResponse: &http.Response{Body: http.NoBody}}, verdict{denied: true}},
		"a refused grant is a denial":         {&oauth2.RetrieveError{Response: &http.Response{StatusCode: http.StatusBadRequest}}, verdict{denied: true}},
		"no Azure credential is a denial":     {errors.New("DefaultAzureCredential: failed to acquire a token"), verdict{denied: true}},
		"a range past the end is a change":    {&googleapi.Error{Code: 416}, verdict{changed: true}},
		"a bad request is final":              {&googleapi.Error{Code: 400}, verdict{}},
		"an internal error is repeated":       {&googleapi.Error{Code: 500}, verdict{repeated: true}},
		"too many requests slow the others":   {&googleapi.Error{Code: 429}, verdict{repeated: true, throttled: true}},
	} {
		t.Run(name, func(t *testing.T) {
			err := blobError(c.err)
			var again transient
			repeated := errors.As(err, &again)
			if got := (verdict{errors.Is(err, ErrDenied), errors.Is(err, ErrChanged), repeated, again.throttled}); got != c.want {
				t.Errorf("%v is %+v, want %+v", err, got, c.want)
			}
		})
	}
}
