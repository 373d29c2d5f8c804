package laketest

import (
	"cmp"
	"crypto/tls"
	"io"
	"log"
	"net/http/httptest"
	"testing"

	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

// Proxy is a recording proxy on loopback that lives as long as its test.
type Proxy struct {
	*proxy.Proxy
	URL         string
	Certificate []byte // in DER, if it speaks TLS; no system trusts it
}

// StartProxy starts a proxy before the server at target.
func StartProxy(t testing.TB, target string) *Proxy {
	t.Helper()
	return startProxy(t, target, nil)
}

// StartTLSProxy is StartProxy for clients that speak TLS.
func StartTLSProxy(t testing.TB, target string, config *tls.Config) *Proxy {
	t.Helper()
	return startProxy(t, target, cmp.Or(config, &tls.Config{}))
}

func startProxy(t testing.TB, target string, config *tls.Config) *Proxy {
	t.Helper()
	handler, err := proxy.New(target, true)
	check.NoError(t, err)
	p, front := &Proxy{Proxy: handler}, httptest.NewUnstartedServer(handler)
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	if config == nil {
		front.Start()
	} else {
		front.TLS = config
		front.StartTLS()
		p.Certificate = front.Certificate().Raw
	}
	t.Cleanup(func() {
		// The listener goes first, or a client that retries could start a call that hangs anew.
		_ = front.Listener.Close()
		front.CloseClientConnections()
		front.Close()
	})
	p.URL = front.URL
	return p
}

// Always has fault answer every call that no earlier rule takes, and returns the proxy.
func (p *Proxy) Always(fault proxy.Fault) *Proxy {
	p.Inject(proxy.AnyCall, proxy.Always, fault)
	return p
}
