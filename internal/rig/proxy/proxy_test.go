package proxy

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
)

// front returns a proxy before a server that echoes each call, and a function that sends a body through it.
func front(t *testing.T) (p *Proxy, served *atomic.Int64, post func(path string) string) {
	served = new(atomic.Int64)
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		served.Add(1)
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s", r.URL.Path, body)
	}))
	t.Cleanup(echo.Close)
	p, err := New(echo.URL, true)
	check.NoError(t, err)
	listening := httptest.NewServer(p)
	t.Cleanup(listening.Close)
	return p, served, func(path string) string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, listening.URL+path, strings.NewReader("sent"))
		check.NoError(t, err)
		response, err := listening.Client().Do(request)
		if err != nil {
			return "no answer"
		}
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err != nil {
			return "half an answer"
		}
		return fmt.Sprint(response.StatusCode, " ", string(body))
	}
}

func TestEachFaultReachesTheServerAndTheClientAsItSays(t *testing.T) {
	moved := func(x *Exchange) {
		x.URL.Path = "/moved"
		Pass(x)
	}
	for _, c := range []struct {
		name, path string
		fault      Fault
		served     int64
		answer     string
	}{
		{"no fault", "/a", Pass, 1, "200 /a sent"},
		{"a call that is changed on its way", "/a", moved, 1, "200 /moved sent"},
		{"a refusal by S3", "/a", Refusal(http.StatusForbidden, "no"), 0, "403 <Error><Code>Forbidden</Code><Message>no</Message></Error>"},
		{"a refusal by a catalog", "/api/v1/a", Refusal(http.StatusForbidden, "no"), 0, `403 {"error":{"code":403,"message":"no","type":"ForbiddenException"}}`},
		{"a cut connection", "/a", Cut, 0, "no answer"},
		{"a call that lands before the cut", "/a", Landed(Cut), 1, "no answer"},
		{"a call that is sent twice", "/a", Landed(Pass), 2, "200 /a sent"},
		{"an answer that ends early", "/a", Short(Half), 1, "half an answer"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, served, post := front(t)
			p.Inject(AnyCall, Always, c.fault)
			check.Equal(t, "the answer", post(c.path), c.answer)
			check.Equal(t, "the calls that were served", served.Load(), c.served)
			check.Equal(t, "the calls that were recorded as they came", len(p.Calls(AnyCall.On(c.path))), 1)
		})
	}
}

func TestTheEarliestRuleThatIsNotUsedUpApplies(t *testing.T) {
	p, _, post := front(t)
	first := p.InjectAfter(1, AnyCall.On("/a"), 1, JSON(http.StatusOK, "first"))
	second := p.Inject(AnyCall.On("/a"), Always, JSON(http.StatusOK, "second"))
	answers := []string{post("/a"), post("/b"), post("/a"), post("/a")}
	p.Heal()
	check.Equal(t, "the answers", append(answers, post("/a")), []string{`200 "second"`, "200 /b sent", `200 "first"`, `200 "second"`, "200 /a sent"})
	check.Equal(t, "the hits", []int{first.Hits(), second.Hits()}, []int{1, 2})
}
