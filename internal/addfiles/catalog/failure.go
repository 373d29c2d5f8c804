package catalog

import (
	"cmp"
	"crypto/tls"
	"errors"
	"net"
	"regexp"
	"strconv"

	"github.com/apache/iceberg-go/catalog/rest"
)

// Unreachable reports whether err says that the catalog as a whole is down or will not have us, rather than one table.
func Unreachable(err error) bool {
	var network *net.OpError
	return errors.As(err, &network) || errors.Is(err, errTimeout) || Unauthenticated(err)
}

// Unauthenticated reports whether the catalog rejected the credentials.
func Unauthenticated(err error) bool {
	return errors.Is(err, rest.ErrUnauthorized) || errors.Is(err, rest.ErrAuthorizationExpired) || errors.Is(err, errOAuth)
}

// otherTable is how iceberg-go says that a name in Hive or Glue belongs to a table of another kind.
var otherTable = regexp.MustCompile(`(?i)is not an (iceberg table|external_table)|missing parameters for table`)

// Remedy says what to do about a failed call.
func (a Address) Remedy(err error) string {
	var certificate *tls.CertificateVerificationError
	switch {
	case errors.As(err, &certificate):
		return "If its certificate comes from a private CA, set the property " + caBundleKey + " to a PEM file with that CA's certificate."
	case a.signsRequests() && (Unauthenticated(err) || errors.Is(err, rest.ErrForbidden)):
		return "Check the AWS credentials and their permissions, and the region and service in auth.sigv4."
	case Unauthenticated(err):
		return "Check token, auth and headers in the provider block, and ICEBERG_TOKEN and ICEBERG_CREDENTIAL."
	case errors.Is(err, rest.ErrForbidden):
		return "Grant the provider's credentials that permission in the catalog."
	case otherTable.MatchString(err.Error()):
		return "Give the Iceberg table another name or namespace, or drop that table from the metastore without its files."
	}
	return cmp.Or(kinds[a.Type].remedy, "Check catalog_uri, warehouse and properties in the provider block, and that the catalog and its storage are up.")
}

func (a Address) signsRequests() bool {
	signed, _ := strconv.ParseBool(a.Properties[sigV4Key])
	return signed
}
