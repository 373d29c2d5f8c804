package proxy

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"
)

// Exchange is a call that is still to be answered. The server gets the call as it stands when it is passed on.
type Exchange struct {
	Call
	Gone <-chan struct{} // closed once the client has hung up

	target *url.URL
	w      http.ResponseWriter
}

// Answer is a whole response.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// upstream drops idle connections before the servers do, since that would be a fault which no test asked for.
var upstream = &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 4096, IdleConnTimeout: 3 * time.Second}

// request has no context, so the server carries it out even if the client has given up.
func (x *Exchange) request() *http.Request {
	r := &http.Request{Method: x.Method, Host: x.Host, URL: new(*x.URL), Header: x.Header, ContentLength: int64(len(x.Body))}
	r.URL.Scheme, r.URL.Host = x.target.Scheme, x.target.Host
	if len(x.Body) > 0 {
		r.Body = io.NopCloser(bytes.NewReader(x.Body))
	}
	return r
}

// Forward has the real server carry out the call, and sends the client nothing.
func (x *Exchange) Forward() Answer { return x.forward(func(*http.Request) {}) }

func (x *Exchange) forward(alter func(*http.Request)) Answer {
	request := x.request()
	request.Header = request.Header.Clone()
	// Tests read and rewrite the catalog's answers, so those must not be compressed.
	if toCatalog(x.Call) {
		request.Header.Del("Accept-Encoding")
	}
	alter(request)
	response, err := upstream.RoundTrip(request)
	if err != nil {
		return badGateway(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return badGateway(err)
	}
	return Answer{Status: response.StatusCode, Header: response.Header, Body: body}
}

func badGateway(err error) Answer {
	return Answer{Status: http.StatusBadGateway, Header: http.Header{}, Body: []byte(err.Error())}
}

// buffers spares relay an allocation for each answer: the benchmark's proxy shares its cores with the contenders.
var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// relay streams the server's answer to the client.
func (x *Exchange) relay() {
	response, err := upstream.RoundTrip(x.request())
	if err != nil {
		x.Reply(badGateway(err))
		return
	}
	defer response.Body.Close()
	maps.Copy(x.w.Header(), response.Header)
	x.w.WriteHeader(response.StatusCode)
	buffer := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	// The wrapper hides the writer's ReadFrom, which would not use the buffer.
	if _, err := io.CopyBuffer(struct{ io.Writer }{x.w}, response.Body, buffer[:]); err != nil {
		panic(http.ErrAbortHandler)
	}
}

// Reply sends an answer.
func (x *Exchange) Reply(a Answer) { x.replyUpTo(a, len(a.Body)) }

func (x *Exchange) replyUpTo(a Answer, n int) {
	maps.Copy(x.w.Header(), a.Header)
	if x.Method != http.MethodHead {
		x.w.Header().Set("Content-Length", strconv.Itoa(len(a.Body)))
	}
	x.w.WriteHeader(a.Status)
	_, _ = x.w.Write(a.Body[:n])
	_ = http.NewResponseController(x.w).Flush()
}
