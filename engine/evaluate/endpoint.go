package evaluate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	defaultTimeout = 30 * time.Second
	attempts       = 3
	firstPause     = 200 * time.Millisecond
	maxReplyBytes  = 1 << 20
)

// endpoint is a model server's JSON method.
type endpoint struct {
	url    string
	public string // the URL without credentials or query, fit for records and errors
	apiKey string
	client *http.Client
}

// newEndpoint accepts the server's base URL or the method's own.
func newEndpoint(c Config, method string) (endpoint, error) {
	u, err := url.Parse(c.URL)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return endpoint{}, fmt.Errorf("the %s evaluator needs the model server's url, starting with http:// or https://", c.Name)
	}
	if c.Timeout < 0 {
		return endpoint{}, fmt.Errorf("the %s evaluator's timeout must be positive", c.Name)
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), method) + method
	public := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}
	return endpoint{url: u.String(), public: public.String(), apiKey: c.APIKey, client: &http.Client{
		Timeout: cmp.Or(c.Timeout, defaultTimeout),
		// A borrower's documents go only to the server that the operator named.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// call posts request and decodes the reply, trying again after faults that may pass.
func (e endpoint) call(ctx context.Context, request, reply any) error {
	body, err := json.Marshal(request, json.Deterministic(true))
	if err != nil {
		return fmt.Errorf("encode the request for %s: %w", e.public, err)
	}
	for attempt := 1; ; attempt++ {
		transient, err := e.post(ctx, body, reply)
		if err == nil {
			return nil
		}
		if !transient || attempt == attempts {
			return fmt.Errorf("model server %s: %w", e.public, err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(firstPause << (attempt - 1)):
		}
	}
}

func (e endpoint) post(ctx context.Context, body []byte, reply any) (transient bool, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return false, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.apiKey != "" {
		request.Header.Set("Authorization", "Bearer "+e.apiKey)
	}
	response, err := e.client.Do(request)
	if err != nil {
		return true, errors.Unwrap(err) // the wrapper repeats the URL, whose query may hold a key
	}
	defer func() { _ = response.Body.Close() }()
	if status := response.StatusCode; status != http.StatusOK {
		transient = status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout
		return transient, &statusError{status}
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return true, err
	}
	if err := json.Unmarshal(data, reply); err != nil {
		return false, fmt.Errorf("unexpected reply: %w", err)
	}
	return false, nil
}

// statusError omits the reply's body, which may echo the evidence or the key.
type statusError struct{ status int }

func (e *statusError) Error() string {
	return fmt.Sprintf("answered %d %s", e.status, http.StatusText(e.status))
}
