package ledger_test

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"

	"countersign/engine/ledger"
	"countersign/engine/ledger/ledgertest"
	"countersign/engine/store"
	"countersign/engine/store/storetest"
	"countersign/evidence"
)

// A cutter stands in front of the test's PostgreSQL server. Once armed, it cuts
// the connection in place of passing on the next confirmation of a commit.
type cutter struct {
	armed atomic.Bool
}

func (c *cutter) before(t *testing.T, location string) string {
	u, _ := url.Parse(location)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func(server string) {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go c.relay(client, server)
		}
	}(u.Host)
	settings := u.Query()
	settings.Set("sslmode", "disable")
	u.Host, u.RawQuery = listener.Addr().String(), settings.Encode()
	return u.String()
}

func (c *cutter) relay(client net.Conn, address string) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	for buffer := make([]byte, 1<<16); ; {
		n, err := server.Read(buffer)
		if err != nil || bytes.Contains(buffer[:n], []byte("COMMIT\x00")) && c.armed.CompareAndSwap(true, false) {
			return
		}
		_, _ = client.Write(buffer[:n])
	}
}

func TestACommitWhoseOutcomeIsUnknown(t *testing.T) {
	var c cutter
	l := ledgertest.NewAt(t, c.before(t, storetest.Postgres(t)))
	loan, errTaken := l.AddLoan("unknown", 0), errors.New("taken")
	grant := func(tx *ledger.Tx) error {
		if tx.Stream(loan.Case).Case.Proposal(loan.Proposal).Grant != nil {
			return errTaken
		}
		tx.Append(loan.Case, ledgertest.Agent, &evidence.Grant{Proposal: loan.Proposal})
		return nil
	}
	c.armed.Store(true)
	if _, err := l.Do(t.Context(), nil, grant); !errors.Is(err, store.ErrUnavailable) {
		t.Fatalf("the cut commit gave %v", err)
	}
	if _, err := l.Do(t.Context(), nil, grant); !errors.Is(err, errTaken) {
		t.Errorf("trying again gave %v", err)
	}

	// With an idempotency key the caller learns the outcome at once.
	c.armed.Store(true)
	commit, err := l.Do(t.Context(), &ledger.Idempotency{Scope: evidence.Digest{1}}, message(loan))
	if err != nil || !commit.Replayed {
		t.Fatalf("got %v, %v", commit, err)
	}
	checkProof(t, commit, logKey(t, l))
	checkProof(t, l.Append(loan.Case, loan.Message()), logKey(t, l))
	if held, want := l.View(t.Context()).Stream(loan.Case), stored(t, l, loan.Case); held.Head != want.Head || want.Length != 7 {
		t.Errorf("the ledger holds %v, and the store %v", held.Head, want.Head)
	}
}
