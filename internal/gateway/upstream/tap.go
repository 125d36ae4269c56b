package upstream

import (
	"context"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A tap takes a server's replies as they were written. The SDK's client gives
// them only after it has rounded every number to a float64.
type tap struct {
	mcp.Transport
	mcp.Connection
	waiting sync.Map // a request's id to its *capture
}

// A capture gets the reply to the request that is made with it in its context.
type capture struct {
	id    jsonrpc.ID
	reply chan jsonrpc.Response
	// stub makes the result that the SDK gets in place of the real one.
	stub func(result []byte) []byte
}

type captureKey struct{}

func (t *tap) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.Connection, err = t.Transport.Connect(ctx)
	return t, err
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		if c, ok := ctx.Value(captureKey{}).(*capture); ok {
			c.id = request.ID
			t.waiting.Store(request.ID, c)
		}
	}
	return t.Connection.Write(ctx, message)
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := t.Connection.Read(ctx)
	if response, ok := message.(*jsonrpc.Response); ok {
		if waiting, found := t.waiting.LoadAndDelete(response.ID); found {
			c := waiting.(*capture)
			if c.reply <- *response; response.Error == nil {
				response.Result = c.stub(response.Result)
			}
		}
	}
	return message, err
}

// raw returns the result of the one request that send makes.
func (t *tap) raw(ctx context.Context, stub func([]byte) []byte, send func(context.Context) error) ([]byte, error) {
	c := &capture{reply: make(chan jsonrpc.Response, 1), stub: stub}
	err := send(context.WithValue(ctx, captureKey{}, c))
	t.waiting.Delete(c.id)
	select {
	case response := <-c.reply:
		if said, ok := response.Error.(*jsonrpc.Error); ok { //nolint:errorlint // a wrapped one is the SDK's own
			return nil, &Answer{said.Code, said.Message}
		}
		return response.Result, response.Error
	default:
		return nil, err
	}
}
