// Package countersign is the Go client of Countersign's REST API. Requests and
// replies are the types of package api, and every refusal is an *api.Problem.
package countersign

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"countersign/engine/api"
)

// A Client calls one service with one API key. It is safe for concurrent use.
type Client struct {
	URL   string
	Token string
	HTTP  *http.Client
	// Retries is how often a request is repeated, under one idempotency key,
	// when the service cannot be reached or asks for that.
	Retries int
}

// New returns a client of the service at a URL.
func New(serviceURL, token string) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	return &Client{URL: strings.TrimSuffix(serviceURL, "/"), Token: token, HTTP: &http.Client{Transport: transport}, Retries: 5}
}

type keyOfContext struct{}

// WithIdempotencyKey makes the write that is called with ctx use this key in
// place of a random one, so that it takes effect once across restarts.
func WithIdempotencyKey(ctx context.Context, key string) context.Context {
	return context.WithValue(ctx, keyOfContext{}, key)
}

// Call carries out any operation of package api.
func Call[Request, Reply any](ctx context.Context, c *Client, op api.Operation[Request, Reply], request Request) (*Reply, error) {
	prepared, body, err := c.prepare(ctx, op.Spec, &request)
	if err != nil {
		return nil, err
	}
	for try := 0; ; try++ {
		reply := new(Reply)
		prepared.Body, prepared.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
		if err = c.exchange(prepared.Clone(ctx), reply); err == nil {
			return reply, nil
		}
		problem, refused := errors.AsType[*api.Problem](err)
		if try >= c.Retries || refused && problem.Status != http.StatusTooManyRequests && problem.Status < http.StatusInternalServerError {
			return nil, err
		}
		select {
		case <-time.After(100 * time.Millisecond << min(try, 6)):
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), err)
		}
	}
}

func (c *Client) prepare(ctx context.Context, spec *api.Spec, request any) (r *http.Request, body []byte, err error) {
	path, query, header := spec.Path, url.Values{}, http.Header{"Authorization": {"Bearer " + c.Token}}
	if spec.HasJSON {
		header.Set("Content-Type", "application/json")
		if body, err = json.Marshal(request); err != nil {
			return nil, nil, err
		}
	}
	for _, p := range spec.Params {
		if p.In == api.InBody {
			body = p.Value(request).Bytes()
			continue
		}
		switch text, given := p.Text(request); {
		case p.In == api.InPath:
			path = strings.Replace(path, "{"+p.Name+"}", url.PathEscape(text), 1)
		case given && p.In == api.InQuery:
			query.Set(p.Name, text)
		case given:
			header.Set(p.Name, text)
		}
	}
	if spec.Writes() {
		key, chosen := ctx.Value(keyOfContext{}).(string)
		if !chosen {
			key = rand.Text()
		}
		header.Set("Idempotency-Key", key)
	}
	if r, err = http.NewRequestWithContext(ctx, spec.Method, c.URL+path, nil); err == nil {
		r.URL.RawQuery, r.Header = query.Encode(), header
	}
	return r, body, err
}

func (c *Client) exchange(r *http.Request, reply any) error {
	if r.ContentLength == 0 {
		r.Body = nil
	}
	response, err := c.HTTP.Do(r)
	if err != nil {
		return fmt.Errorf("the Countersign service cannot be reached: %w", err)
	}
	if file, ok := reply.(*api.File); ok && response.StatusCode == http.StatusOK {
		_, disposition, _ := mime.ParseMediaType(response.Header.Get("Content-Disposition"))
		*file = api.File{MediaType: response.Header.Get("Content-Type"), Name: disposition["filename"], WriteTo: func(w io.Writer) error {
			_, err := io.Copy(w, response.Body)
			return errors.Join(err, response.Body.Close())
		}}
		return nil
	}
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, response.Body.Close()); err != nil {
		return fmt.Errorf("the Countersign service's reply broke off: %w", err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		problem := &api.Problem{}
		if json.Unmarshal(body, problem) != nil || problem.Code == "" {
			return api.Refuse(response.StatusCode, api.CodeUnavailable, "%s answered %s, and not as Countersign does", c.URL, response.Status)
		}
		return problem
	}
	if written, ok := reply.(interface{ Outcome() *api.Written }); ok && r.Method != http.MethodGet {
		written.Outcome().Replayed = response.Header.Get("Idempotent-Replayed") == "true"
		written.Outcome().Unchanged = response.StatusCode == http.StatusOK
	}
	return json.Unmarshal(body, reply)
}
