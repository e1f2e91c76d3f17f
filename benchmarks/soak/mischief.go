package soak

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"vidimus/api/wire"
	"vidimus/benchmarks/measure"
	"vidimus/benchmarks/rig"
)

// gone stands for the status of a call whose connection has ended, as it should, with no answer read.
const gone = 1

// badRequest returns a call that makes one of the usual mistakes.
func (s *stand) badRequest(ctx context.Context) measure.Call {
	return func() (int, error) {
		caller := s.anyCaller()
		header, body := caller.Header(rand.Text()), s.rig.Usual.Variation(rig.Fresh())
		switch mathrand.IntN(4) {
		case 0:
			body = body[:len(body)/2]
		case 1:
			body = bytes.Replace(body, []byte(`"events"`), []byte(`"evnets"`), 1)
		case 2:
			header.Del(wire.HeaderIdempotencyKey)
		case 3:
			header.Set("Authorization", "Bearer "+rand.Text())
		}
		return caller.Post(ctx, wire.PathEvidence, header, body)
	}
}

// dial returns a connection, and the bytes of a good call to send on it.
func (s *stand) dial() (net.Conn, []byte, error) {
	host, body := strings.TrimPrefix(s.URL, "http://"), s.rig.Usual.Variation(rig.Fresh())
	request := fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n%s: %s\r\nContent-Length: %d\r\n\r\n%s",
		wire.PathEvidence, host, s.anyCaller().Token, wire.HeaderIdempotencyKey, rand.Text(), len(body), body)
	conn, err := net.DialTimeout("tcp", host, time.Minute)
	if err != nil {
		return nil, nil, err
	}
	return conn, request, conn.SetDeadline(time.Now().Add(time.Minute))
}

// slowUpload takes five seconds over its request.
func (s *stand) slowUpload() (int, error) {
	conn, request, err := s.dial()
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	for piece := range slices.Chunk(request, len(request)/10+1) {
		time.Sleep(500 * time.Millisecond)
		if _, err := conn.Write(piece); err != nil {
			return 0, err
		}
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return 0, err
	}
	return response.StatusCode, response.Body.Close()
}

// vanish hangs up before its answer, or halfway through its request, or falls silent there until it is cut off.
func (s *stand) vanish() (int, error) {
	conn, request, err := s.dial()
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	way := mathrand.IntN(3)
	if way > 0 {
		request = request[:len(request)/2]
	}
	if _, err := conn.Write(request); err != nil || way < 2 {
		return gone, err
	}
	if _, err := io.Copy(io.Discard, conn); errors.Is(err, os.ErrDeadlineExceeded) {
		return 0, err
	}
	return gone, nil
}
