package seaweed

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"terraform.local/terraform-provider-iceberg/internal/rig/server"
)

// The one identity that the server knows, and the buckets that tests use. They share those and keep to
// their own prefixes, because SeaweedFS sets aside volumes for each bucket.
const (
	AccessKey       = "test"
	SecretKey       = "testsecret"
	Region          = "us-east-1"
	LakeBucket      = "lake"
	WarehouseBucket = "tables"
)

// Ports are an HTTP port and a gRPC port for each of its four servers. The first is that of S3.
type Ports [8]int

// Spec runs `weed server` over the folder in which it is started; `weed mini` would open ports on every interface.
// A catalogPort of 0 turns its own Iceberg catalog off.
func Spec(weed string, ports Ports, catalogPort int) server.Spec {
	command := []string{
		weed, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=256", "-volume.max=200", "-volume.preStopSeconds=0",
		"-filer", "-s3", fmt.Sprintf("-s3.port.iceberg=%d", catalogPort),
	}
	for i, name := range []string{"s3", "master", "volume", "filer"} {
		command = append(command, fmt.Sprintf("-%s.port=%d", name, ports[2*i]), fmt.Sprintf("-%s.port.grpc=%d", name, ports[2*i+1]))
	}
	return server.Spec{Command: command, Env: Credentials(), Ready: server.Answers(server.URL(ports[0]))}
}

// RemoveSockets removes the Unix sockets that a server on these ports has left behind.
func (p Ports) RemoveSockets() {
	for _, port := range p {
		sockets, _ := filepath.Glob(fmt.Sprintf("/tmp/seaweedfs-*-%d.sock", port))
		for _, socket := range sockets {
			_ = os.Remove(socket)
		}
	}
}

// Credentials returns the identity as AWS's variables, from which the server takes it too.
func Credentials() []string {
	return []string{"AWS_ACCESS_KEY_ID=" + AccessKey, "AWS_SECRET_ACCESS_KEY=" + SecretKey, "AWS_REGION=" + Region}
}

// Properties returns a new map of the Iceberg properties that reach a server.
func Properties(endpoint string) map[string]string {
	return map[string]string{"s3.endpoint": endpoint, "s3.region": Region, "s3.access-key-id": AccessKey, "s3.secret-access-key": SecretKey}
}

// Client returns a client of the server at endpoint.
func Client(endpoint string) *s3.Client {
	return s3.New(s3.Options{
		BaseEndpoint:               &endpoint,
		Region:                     Region,
		UsePathStyle:               true,
		Credentials:                credentials.NewStaticCredentialsProvider(AccessKey, SecretKey, ""),
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenRequired,
		ResponseChecksumValidation: aws.ResponseChecksumValidationWhenRequired,
		RetryMaxAttempts:           8,
	})
}
