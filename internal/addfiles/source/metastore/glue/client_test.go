package glue

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue"

	"terraform.local/terraform-provider-iceberg/internal/addfiles/source/metastore"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// service holds its callers to the limits that Glue documents. It takes the place of the HTTP client, so nothing is sent.
type service struct {
	entries int
	// throttles is how many requests it turns away first, and failsAt the token at which it fails.
	throttles       int
	failsAt         string
	ignoresSegments bool

	mu                          sync.Mutex
	requests, inFlight, busiest int
}

type object = map[string]any

func (s *service) client() metastore.Client {
	return New(glue.New(glue.Options{
		Region: "eu-west-1", BaseEndpoint: aws.String("http://127.0.0.1"), Credentials: aws.AnonymousCredentials{}, HTTPClient: s, Retryer: aws.NopRetryer{},
	}), "123456789012")
}

func (s *service) Do(request *http.Request) (*http.Response, error) {
	s.mu.Lock()
	s.requests++
	s.inFlight++
	s.busiest = max(s.busiest, s.inFlight)
	isThrottled := s.requests <= s.throttles
	s.mu.Unlock()
	time.Sleep(time.Millisecond)
	s.mu.Lock()
	s.inFlight--
	s.mu.Unlock()

	status, answer := http.StatusOK, s.answer(strings.TrimPrefix(request.Header.Get("X-Amz-Target"), "AWSGlue."), request.Body)
	if isThrottled {
		answer = object{"__type": "ThrottlingException"}
	}
	if answer["__type"] != nil {
		status = http.StatusBadRequest
	}
	body, err := json.Marshal(answer)
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(body))}, err
}

func (s *service) answer(operation string, body io.Reader) object {
	asked := struct {
		CatalogID, NextToken string
		MaxResults           int
		Segment              struct{ SegmentNumber, TotalSegments int }
	}{}
	kind := map[string]struct {
		list string
		most int
	}{"GetDatabases": {"DatabaseList", 100}, "GetTables": {"TableList", 100}, "GetPartitions": {"Partitions", 1000}}[operation]
	if err := json.NewDecoder(body).Decode(&asked); err != nil || asked.CatalogID == "" || asked.MaxResults > kind.most || asked.Segment.TotalSegments > 10 {
		return object{"__type": "InvalidInputException"}
	}
	if asked.NextToken != "" && asked.NextToken == s.failsAt {
		return object{"__type": "AccessDeniedException"}
	}
	var page []object
	at, _ := strconv.Atoi(asked.NextToken)
	// As when Lake Formation filters them, a page may be short or empty.
	for end := min(at+asked.MaxResults, s.entries); at < end; at++ {
		if s.ignoresSegments || at/1000%max(asked.Segment.TotalSegments, 1) == asked.Segment.SegmentNumber {
			page = append(page, object{"Name": fmt.Sprint(at), "Values": []string{fmt.Sprint(at)}})
		}
	}
	answer := object{kind.list: page}
	if at < s.entries {
		answer["NextToken"] = fmt.Sprint(at)
	}
	return answer
}

func TestEveryPageAndSegmentIsReadOnce(t *testing.T) {
	for _, s := range []*service{{entries: 0}, {entries: 1000}, {entries: 3001}, {entries: 2001, ignoresSegments: true}, {entries: 250, throttles: 8}} {
		synctest.Test(t, func(t *testing.T) {
			c := s.client()
			partitions, partitionsErr := c.Partitions(t.Context(), "db", "t")
			s.ignoresSegments = true
			databases, databasesErr := c.Databases(t.Context())
			tables, tablesErr := c.Tables(t.Context(), "db", func(string) bool { return true })
			check.Equal(t, "the entries", fmt.Sprint(len(partitions), len(databases), len(tables), partitionsErr, databasesErr, tablesErr),
				fmt.Sprint(s.entries, s.entries, s.entries, nil, nil, nil))
		})
	}
}

func TestAFailedPageFailsTheWholeList(t *testing.T) {
	for says, s := range map[string]*service{"AccessDenied": {entries: 3000, failsAt: "2000"}, "Throttling": {entries: 1, throttles: 1000}} {
		synctest.Test(t, func(t *testing.T) {
			partitions, err := s.client().Partitions(t.Context(), "db", "t")
			check.Contains(t, fmt.Sprint(err), says)
			check.Equal(t, "the partitions", len(partitions), 0)
		})
	}
}

func TestTheCallsInFlightAreBoundedOverAllTables(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &service{entries: 1001}
		c := s.client()
		var all sync.WaitGroup
		for range 4 {
			all.Go(func() { _, _ = c.Partitions(t.Context(), "db", "t") })
		}
		all.Wait()
		check.Equal(t, "the most calls in flight", s.busiest, callsAtOnce)
	})
}
