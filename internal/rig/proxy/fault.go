package proxy

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"terraform.local/terraform-provider-iceberg/internal/rig/seaweed"
)

// Fault answers a call in place of the server.
type Fault func(*Exchange)

// Pass is no fault.
func Pass(x *Exchange) { x.relay() }

// If picks one of two faults for each call.
func If(match Match, then, otherwise Fault) Fault {
	return func(x *Exchange) {
		if match(x.Call) {
			then(x)
		} else {
			otherwise(x)
		}
	}
}

// JSON answers with a body of the caller's own.
func JSON(status int, body any) Fault {
	return func(x *Exchange) {
		encoded, err := json.Marshal(body)
		if err != nil {
			panic(err)
		}
		x.Reply(Answer{Status: status, Header: http.Header{"Content-Type": {"application/json"}}, Body: encoded})
	}
}

// Token answers as an OAuth2 server that grants a bearer token.
func Token(token string, seconds int) Fault {
	return JSON(http.StatusOK, map[string]any{"access_token": token, "token_type": "Bearer", "expires_in": seconds})
}

// Status answers with an error as the catalog or S3 would word it. Header names and values alternate.
func Status(code int, header ...string) Fault { return Refusal(code, http.StatusText(code), header...) }

// Refusal is Status with a message.
func Refusal(code int, message string, header ...string) Fault {
	return func(x *Exchange) {
		a, kind := Answer{Status: code, Header: http.Header{}}, strings.ReplaceAll(http.StatusText(code), " ", "")
		for i := 0; i+1 < len(header); i += 2 {
			a.Header.Set(header[i], header[i+1])
		}
		if toCatalog(x.Call) {
			a.Header.Set("Content-Type", "application/json")
			a.Body, _ = json.Marshal(map[string]any{"error": map[string]any{"message": message, "type": kind + "Exception", "code": code}})
		} else {
			a.Body = fmt.Appendf(nil, "<Error><Code>%s</Code><Message>%s</Message></Error>", kind, message)
		}
		x.Reply(a)
	}
}

// Cut resets the connection, which must not be one with TLS.
func Cut(x *Exchange) {
	if conn, _, err := http.NewResponseController(x.w).Hijack(); err == nil {
		_ = conn.(*net.TCPConn).SetLinger(0)
		_ = conn.Close()
	}
}

// Hang never answers.
func Hang(x *Exchange) {
	<-x.Gone
	panic(http.ErrAbortHandler)
}

// Landed has the server carry out the call, and then answers with the fault. Landed(Pass) is a gateway
// that sends a request twice.
func Landed(fault Fault) Fault {
	return func(x *Exchange) {
		x.Forward()
		fault(x)
	}
}

// Meanwhile runs event just before the fault.
func Meanwhile(event func(), fault Fault) Fault {
	return func(x *Exchange) {
		event()
		fault(x)
	}
}

// Short announces the whole answer, and hangs up after as many bytes as keep says.
func Short(keep func(body []byte) int) Fault {
	return func(x *Exchange) {
		a := x.Forward()
		x.replyUpTo(a, keep(a.Body))
		panic(http.ErrAbortHandler)
	}
}

// Half is an argument for Short.
func Half(body []byte) int { return len(body) / 2 }

// Stall sends half of the answer, and then nothing more.
func Stall(x *Exchange) {
	a := x.Forward()
	x.replyUpTo(a, Half(a.Body))
	Hang(x)
}

// Pages makes S3 list this many keys at a time, as it is free to.
func Pages(keys int) Fault {
	return func(x *Exchange) {
		x.Reply(x.forward(func(r *http.Request) {
			query := r.URL.Query()
			query.Set("max-keys", strconv.Itoa(keys))
			r.URL.RawQuery = query.Encode()
			r.Header.Del("Authorization")
			identity := aws.Credentials{AccessKeyID: seaweed.AccessKey, SecretAccessKey: seaweed.SecretKey}
			if err := v4.NewSigner().SignHTTP(r.Context(), identity, r, r.Header.Get("X-Amz-Content-Sha256"), "s3", seaweed.Region, time.Now()); err != nil {
				panic(err)
			}
		}))
	}
}
