package catalog

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"

	icebergcatalog "github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/table"
)

// wantFailure makes a write to a catalog of one type. The Err of want is ignored.
func wantFailure(t *testing.T, kind string, call func(context.Context) error, want WriteError) {
	t.Helper()
	err := (&Catalog{classify: kinds[kind].classify}).write(t.Context(), call)
	var got *WriteError
	if !errors.As(err, &got) {
		t.Fatalf("error = %v, want a WriteError", err)
	}
	want.Err = got.Err
	if *got != want {
		t.Errorf("got %#v, want %#v", *got, want)
	}
}

func TestAWriteToRESTIsSentAgainOnlyIfThatIsSafeAndSaysWhatIsKnown(t *testing.T) {
	for name, c := range map[string]struct {
		replies  []reply
		requests int
		want     WriteError
	}{
		"a conflict is stale":                     {[]reply{{status: 409}}, 1, WriteError{Stale: true}},
		"a bad request is a rejection":            {[]reply{{status: 400}}, 1, WriteError{Rejected: true}},
		"a bad token is a plain failure":          {[]reply{{status: 401}}, 1, WriteError{}},
		"an internal error may be either":         {[]reply{{status: 500}}, 1, WriteError{OutcomeUnknown: true, Rejected: true}},
		"a gateway's timeout is unknown":          {[]reply{{status: 504}}, 1, WriteError{OutcomeUnknown: true}},
		"a request's timeout is unknown":          {[]reply{{status: 408}}, 1, WriteError{OutcomeUnknown: true}},
		"a broken answer is unknown":              {[]reply{broken}, 1, WriteError{OutcomeUnknown: true}},
		"silence is unknown":                      {[]reply{silence}, 1, WriteError{OutcomeUnknown: true}},
		"what was never sent had no effect":       {[]reply{refused}, 5, WriteError{}},
		"throttling had no effect":                {[]reply{{status: 429}}, 5, WriteError{Throttled: true}},
		"a conflict after a 503 may be with that": {[]reply{{status: 503, retryAfter: "1"}, {status: 409}}, 2, WriteError{Stale: true, OutcomeUnknown: true}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				network := &script{replies: c.replies}
				wantFailure(t, REST, func(ctx context.Context) error {
					status, _, err := network.send(ctx)
					return errors.Join(fmt.Errorf("status %d", status), err)
				}, c.want)
				if len(network.bodies) != c.requests {
					t.Errorf("sent %d requests, want %d", len(network.bodies), c.requests)
				}
			})
		})
	}
}

func TestAWriteToAnotherCatalogIsUnknownUnlessItWasAConflict(t *testing.T) {
	// iceberg-go's own error, since only its words tell.
	unmet := table.AssertTableUUID([16]byte{}).Validate(nil)
	for name, c := range map[string]struct {
		kind string
		err  error
		want WriteError
	}{
		"an unmet requirement":                   {SQL, unmet, WriteError{Stale: true}},
		"a lost race":                            {Hive, table.ErrCommitFailed, WriteError{Stale: true}},
		"a table that appeared":                  {Hadoop, icebergcatalog.ErrTableAlreadyExists, WriteError{Stale: true}},
		"any other error":                        {SQL, errors.New("odd"), WriteError{OutcomeUnknown: true}},
		"an unmet requirement in Glue":           {Glue, unmet, WriteError{Stale: true}},
		"a lost race in Glue may be with itself": {Glue, table.ErrCommitFailed, WriteError{Stale: true, OutcomeUnknown: true}},
	} {
		t.Run(name, func(t *testing.T) { wantFailure(t, c.kind, func(context.Context) error { return c.err }, c.want) })
	}
}
