package catalog

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	icebergcatalog "github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/table"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	gluetypes "github.com/aws/aws-sdk-go-v2/service/glue/types"
	"github.com/beltran/gohive/hive_metastore"
	"github.com/jackc/pgx/v5/pgconn"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/retry"
)

// classifier says what is known about the effect of a write that failed.
type classifier func(error, *exchange) *WriteError

// Unity Catalog rejects with a 500.
var rejections = []int{http.StatusBadRequest, http.StatusForbidden, http.StatusUnprocessableEntity, http.StatusInternalServerError}

// classifyByStatus goes by what our own transport saw.
func classifyByStatus(err error, tracked *exchange) *WriteError {
	return &WriteError{
		Err: err, Stale: tracked.status == http.StatusConflict, OutcomeUnknown: tracked.outcomeUnknown,
		Rejected: slices.Contains(rejections, tracked.status), Throttled: tracked.throttled,
	}
}

// classifyByError is for the catalogs whose commits iceberg-go carries out itself.
func classifyByError(err error, _ *exchange) *WriteError {
	stale := isStale(err)
	return &WriteError{Err: err, Stale: stale, OutcomeUnknown: !stale}
}

func isStale(err error) bool {
	// iceberg-go has no error value for a failed requirement. Some of its messages start with a capital.
	return strings.Contains(strings.ToLower(err.Error()), "requirement failed") ||
		errors.Is(err, table.ErrCommitFailed) || errors.Is(err, icebergcatalog.ErrTableAlreadyExists)
}

// lostRaces are PostgreSQL's serialization_failure, deadlock_detected, unique_violation and lock_not_available.
var lostRaces = []string{"40001", "40P01", "23505", "55P03"}

// classifySQL knows that an error from PostgreSQL has rolled the transaction back, unless it ends the session too.
func classifySQL(err error, tracked *exchange) *WriteError {
	const completionUnknown, connectionException = "40003", "08"
	answer, answered := errors.AsType[*pgconn.PgError](err)
	if !answered || answer.SeverityUnlocalized != "ERROR" || answer.Code == completionUnknown || strings.HasPrefix(answer.Code, connectionException) {
		return classifyByError(err, tracked)
	}
	return &WriteError{Err: err, Stale: isStale(err) || slices.Contains(lostRaces, answer.Code)}
}

// classifyHive goes by what our own client saw. A metastore may raise its exception after it has stored the table, in a listener for one.
func classifyHive(err error, tracked *exchange) *WriteError {
	_, exists := errors.AsType[*hive_metastore.AlreadyExistsException](err)
	// The words are those that Java's client looks for.
	stale := isStale(err) || exists || strings.Contains(err.Error(), "The table has been modified. The parameter value for key")
	return &WriteError{Err: err, Stale: stale, OutcomeUnknown: tracked.outcomeUnknown, Unconfirmed: !stale && tracked.answered}
}

// classifyGlue goes by all the SDK's attempts, since it repeats requests by itself. Glue's own timeout has the status 400.
func classifyGlue(err error, tracked *exchange) *WriteError {
	_, timedOut := errors.AsType[*gluetypes.OperationTimeoutException](err)
	return &WriteError{Err: err, Stale: isStale(err), OutcomeUnknown: tracked.outcomeUnknown || timedOut}
}

// glueWatch notes what becomes of each attempt to change a table.
type glueWatch struct{ next glue.HTTPClient }

func (w glueWatch) Do(request *http.Request) (*http.Response, error) {
	if attempt := request.Header.Get("Amz-Sdk-Request"); attempt != "" && !strings.Contains(attempt, "attempt=1;") {
		retry.Note(request.Context())
	}
	response, err := w.next.Do(request)
	if write, _ := request.Context().Value(exchangeKey{}).(*exchange); write != nil && !strings.HasPrefix(request.Header.Get("X-Amz-Target"), "AWSGlue.Get") {
		write.note(response, err)
	}
	return response, err
}
