package stacktest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"testing"
	"time"

	"terraform.local/terraform-provider-iceberg/internal/laketest"
	"terraform.local/terraform-provider-iceberg/internal/laketest/check"
	"terraform.local/terraform-provider-iceberg/internal/rig/proxy"
)

func TestPrivateCAIsTrustedOnlyWhenNamed(t *testing.T) {
	s := siteWith(t, laketest.RESTAndDisk, oneOrder())
	tokens := &tokenServer{path: "/v1/oauth/tokens", lifetime: 3600}
	front := laketest.StartTLSProxy(t, s.Catalog.URI, nil).Always(tokens.guard(proxy.Pass))
	s.Via.URI = front.URL
	w := s.Workdir().With("ICEBERG_CREDENTIAL=loader:" + goodSecret)
	check.Contains(t, w.Plan().Failed().Errors(), "certificate", "ssl.cabundle")

	s.Via.Properties["ssl.cabundle"] = bundle(t, front)
	w.Configure(s.Config())
	w.Apply().OK()
	s.HoldsAll("orders")
}

func TestClientCertificateIsPresented(t *testing.T) {
	s := siteWith(t, laketest.RESTAndDisk, oneOrder())
	certificate, own := clientCertificate(t)
	_, stranger := clientCertificate(t)
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate)
	front := laketest.StartTLSProxy(t, s.Catalog.URI, &tls.Config{ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: trusted})
	s.Via = s.Via.With(properties{"ssl.cabundle": bundle(t, front), "ssl.client.cert": stranger})
	s.Via.URI = front.URL
	w := s.Workdir()
	check.Contains(t, w.Plan().Failed().Errors(), front.URL)
	check.Equal(t, "the calls that got past the handshake", len(front.Calls(proxy.AnyCall)), 0)

	s.Via.Properties["ssl.client.cert"] = own
	w.Configure(s.Config())
	w.Apply().OK()
	s.HoldsAll("orders")
}

// bundle returns a file with a proxy's certificate.
func bundle(t *testing.T, front *laketest.Proxy) string {
	return tempFile(t, pemText("CERTIFICATE", front.Certificate))
}

// clientCertificate returns a new self-signed certificate, and a file that holds it and its key.
func clientCertificate(t *testing.T) (*x509.Certificate, string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	check.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check.NoError(t, err)
	certificate, err := x509.ParseCertificate(signed)
	check.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	check.NoError(t, err)
	return certificate, tempFile(t, pemText("CERTIFICATE", signed)+pemText("PRIVATE KEY", key))
}

func pemText(kind string, content []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}))
}
