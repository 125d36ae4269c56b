package app

import (
	"net"
	"time"
)

// A client must take each stallChunk of a reply within stallTimeout. A limit on
// the whole reply would cut off long polls and large exports.
const (
	stallTimeout = 30 * time.Second
	stallChunk   = 256 << 10
)

type impatientListener struct {
	net.Listener
	timeout time.Duration
}

func (l impatientListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return impatientConn{conn, l.timeout}, nil
}

type impatientConn struct {
	net.Conn
	timeout time.Duration
}

func (c impatientConn) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		if err = c.SetWriteDeadline(time.Now().Add(c.timeout)); err == nil {
			var n int
			n, err = c.Conn.Write(data[written:min(len(data), written+stallChunk)])
			written += n
		}
	}
	return written, err
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c impatientConn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }
