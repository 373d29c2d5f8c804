package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// identityError is a failure to get credentials or a signature. Whatever its status, it says nothing about a file.
type identityError struct {
	text string
	// mayPass is set if the service was down or busy.
	mayPass bool
}

func (e identityError) Error() string { return e.text }

func (e identityError) verdict() error {
	if e.mayPass {
		return transient{error: e}
	}
	return fmt.Errorf("%w: %w", ErrDenied, e)
}

// mayPass is about the status of an answer, which is 0 if none came.
func mayPass(status int) bool {
	return status == 0 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// byStatus says what follows from a store's answer.
func byStatus(status int, answer error) error {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("%w: %w", ErrDenied, answer)
	case status == http.StatusNotFound:
		return fmt.Errorf("%w: %w", ErrNotFound, answer)
	case status == http.StatusPreconditionFailed, status == http.StatusRequestedRangeNotSatisfiable:
		return ErrChanged
	case mayPass(status):
		return transient{error: answer, throttled: status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable}
	}
	return answer
}

func archived(answer error) error {
	return fmt.Errorf("%w: the object is archived, and must be restored first", answer)
}

// span is the bytes of a read, as HTTP writes them.
func span(offset int64, buf []byte) string {
	return fmt.Sprintf("%d-%d", offset, offset+int64(len(buf))-1)
}

// ranged is the answer to a read.
type ranged struct {
	body         io.ReadCloser
	contentRange string
	length       int64
	// version is the answer's counterpart of listed. Either may be unknown.
	version, listed string
}

// fill reads all of buf, if the answer is from the listed file. Comparing versions here works on stores that ignore conditions too.
func (r ranged) fill(o Object, offset int64, buf []byte) error {
	defer func() { _ = r.body.Close() }()
	switch {
	case r.version != "" && r.listed != "" && r.listed != AnyRevision && r.version != r.listed:
		return ErrChanged
	case r.contentRange == "" && (offset > 0 || r.length != o.Size):
		return errors.New("the store ignored the range of a read")
	case r.contentRange != "" && r.contentRange != fmt.Sprintf("bytes %s/%d", span(offset, buf), o.Size):
		return ErrChanged
	}
	if _, err := io.ReadFull(r.body, buf); err != nil {
		return transient{error: fmt.Errorf("the answer broke off: %w", err)}
	}
	// The connection is used again only if the body was read to its end.
	_, _ = io.CopyN(io.Discard, r.body, 1)
	return nil
}

// discreet sends requests, and keeps an error that quotes one from passing on an issued token, which no redactor knows.
type discreet func(*http.Request) (*http.Response, error)

func (send discreet) RoundTrip(request *http.Request) (*http.Response, error) {
	return send.Do(request)
}

func (send discreet) Do(request *http.Request) (*http.Response, error) {
	const shortest, longestError = 8, 1 << 16
	response, err := send(request)
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	// The status says enough if the rest breaks off.
	body, _ := io.ReadAll(io.LimitReader(response.Body, longestError))
	_ = response.Body.Close()
	_, credential, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	for _, secret := range []string{credential, request.Header.Get("X-Amz-Security-Token"), request.Header.Get(customerKeyHeader)} {
		if len(secret) >= shortest {
			body = bytes.ReplaceAll(body, []byte(secret), []byte("(redacted)"))
		}
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}
