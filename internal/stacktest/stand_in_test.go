package stacktest

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

// A trait makes the reference catalog behave like some other service. It answers a call itself, or hands it to next.
type trait func(next proxy.Fault) proxy.Fault

// refusing answers the calls that match with an error.
func refusing(match proxy.Match, status int, message string) trait {
	return func(next proxy.Fault) proxy.Fault { return proxy.If(match, proxy.Refusal(status, message), next) }
}

// admitting answers all calls but those that match with 401.
func admitting(match proxy.Match) trait {
	return refusing(func(c proxy.Call) bool { return !match(c) }, http.StatusUnauthorized, "These credentials are not valid")
}

// both puts one trait before another.
func both(outer, inner trait) trait {
	return func(next proxy.Fault) proxy.Fault { return outer(inner(next)) }
}

var bearer = admitting(proxy.HasHeader("Authorization", "Bearer "+goodSecret))

// withoutStaging refuses staged creation, as S3 Tables and Glue's REST endpoint do.
var withoutStaging = refusing(func(c proxy.Call) bool {
	var creation struct {
		Staged bool `json:"stage-create"`
	}
	return json.Unmarshal(c.Body, &creation) == nil && creation.Staged || bytes.Contains(c.Body, []byte("assert-create"))
}, http.StatusBadRequest, "Stage create is not supported")

// amending passes a call on, and lets amend change the answer if that describes a table.
func amending(amend func(c proxy.Call, table map[string]any)) proxy.Fault {
	return func(x *proxy.Exchange) {
		answer := x.Forward()
		var body map[string]any
		decoder := json.NewDecoder(bytes.NewReader(answer.Body))
		decoder.UseNumber() // snapshot ids do not fit a float
		if decoder.Decode(&body) != nil || body["metadata"] == nil {
			x.Reply(answer)
			return
		}
		amend(x.Call, body)
		proxy.JSON(answer.Status, body)(x)
	}
}

// vending hands out the warehouse's keys with each table, to a client that asks for them.
func vending(t *testing.T, as string) proxy.Fault {
	keys := laketest.S3(t).Properties()
	return amending(func(c proxy.Call, table map[string]any) {
		// As with real services, the answer to a commit holds none.
		if proxy.Commits(c) || !strings.Contains(c.Header.Get("X-Iceberg-Access-Delegation"), "vended-credentials") {
			return
		}
		if as == "config" {
			table["config"] = keys
			return
		}
		location := table["metadata"].(map[string]any)["location"]
		table["storage-credentials"] = []any{map[string]any{"prefix": location, "config": keys}}
	})
}
