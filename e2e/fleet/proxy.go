//go:build linux

package fleet

import (
	"net"
	"slices"
	"sync"
	"time"
)

// startProxy stands in for a slow network: it passes each connection on to the same host's direct address, late.
func (p *plan) startProxy() error {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{Port: 22})
	if err != nil {
		return err
	}
	go func() {
		for {
			client, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			go p.relay(client)
		}
	}()
	return nil
}

func (p *plan) relay(client *net.TCPConn) {
	defer func() { _ = client.Close() }()
	roundTrip := time.Duration(p.RTT) * time.Millisecond
	host := slices.Clone(client.LocalAddr().(*net.TCPAddr).IP.To4())
	host[1] = directNetwork
	time.Sleep(roundTrip) // TCP's own handshake
	conn, err := net.Dial("tcp", net.JoinHostPort(host.String(), p.sshdPort()))
	if err != nil {
		return
	}
	defer func() { _ = conn.Close() }()
	server := conn.(*net.TCPConn)
	var directions sync.WaitGroup
	directions.Go(func() { copyLate(server, client, roundTrip/2) })
	directions.Go(func() { copyLate(client, server, roundTrip/2) })
	directions.Wait()
}

// copyLate delays each chunk without holding up the next, as distance does.
func copyLate(to, from *net.TCPConn, delay time.Duration) {
	type chunk struct {
		data []byte
		due  time.Time
	}
	inFlight := make(chan chunk, 1024)
	go func() {
		defer close(inFlight)
		buffer := make([]byte, 64<<10)
		for {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			inFlight <- chunk{slices.Clone(buffer[:n]), time.Now().Add(delay)}
		}
	}()
	for c := range inFlight {
		time.Sleep(time.Until(c.due))
		if _, err := to.Write(c.data); err != nil {
			_ = from.CloseRead()
		}
	}
	_ = to.CloseWrite()
}
