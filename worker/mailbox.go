package worker

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"vidimus/internal/redisconn"
)

const (
	mailboxPrefix = "vidimus:job:"
	mailboxTTL    = 15 * time.Second
	// pollInterval is how often a mailbox is looked at while nothing is heard of it.
	pollInterval = 250 * time.Millisecond
	// pieceSize is all that Redis holds of a job at one time. A usual order or PDF is one piece.
	pieceSize = 256 << 10

	stepSize   = 4
	headerSize = stepSize + 4 // the step, and the size of the whole message
)

var errLost = errors.New("the job was lost on its way")

// mailbox is the one key in Redis through which a job's order goes out and its answer comes back. The front creates it,
// renews its expiry while it waits, and deletes it. A worker only ever replaces it, so nothing outlives the front's wait.
//
// Each value begins with its step. An odd step is a piece of a message, and the even one after it says that this was taken.
// Messages are encrypted under a key that Redis never stores, so a copy on its disk cannot outlast an erasure.
type mailbox struct {
	*endpoint
	job, peer string
	aead      cipher.AEAD
	ticker    *time.Ticker
	step      uint32        // of the next piece, whichever side writes it
	announced atomic.Uint32 // the last step that the peer has told of
	news      chan struct{}
	watch     *jobWatch // on the front's side only
}

func (e *endpoint) openMailbox(job, peer, secret string, watch *jobWatch) *mailbox {
	key := sha256.Sum256([]byte(secret + job))
	block, _ := aes.NewCipher(key[:]) // these fail only for other sizes of key and block
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	m := &mailbox{
		endpoint: e, job: job, peer: peer, aead: aead, ticker: time.NewTicker(pollInterval), step: 1,
		news: make(chan struct{}, 1), watch: watch,
	}
	e.mailboxes.Store(job, m)
	return m
}

func (m *mailbox) close(ctx context.Context) {
	m.mailboxes.CompareAndDelete(m.job, m)
	m.ticker.Stop()
	if m.watch != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), redisconn.Timeout)
		defer cancel()
		m.client.Del(ctx, mailboxPrefix+m.job) // failing that, it expires
	}
}

// send passes the parts on as one message. Each piece waits until the one before it has been taken.
func (m *mailbox) send(ctx context.Context, parts ...[]byte) error {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	message, piece := net.Buffers(parts), make([]byte, min(size, pieceSize))
	var value []byte
	for left := size; ; {
		n, _ := message.Read(piece) // it fills the piece, unless the message ends
		header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, m.step), uint32(size))
		value = m.aead.Seal(append(value[:0], header...), nil, piece[:n], header)
		_, err := m.write(ctx, value, false)
		if err == nil {
			err = m.announce(ctx, m.step)
		}
		m.step += 2
		if left -= n; err != nil || left == 0 {
			return err
		}
		if err := m.await(ctx, m.step-1); err != nil {
			return err
		}
	}
}

func (m *mailbox) receive(ctx context.Context) (message []byte, err error) {
	for {
		if err := m.await(ctx, m.step); err != nil {
			return nil, err
		}
		value, err := m.write(ctx, binary.BigEndian.AppendUint32(nil, m.step+1), true)
		if err != nil {
			return nil, err
		}
		// A command that is repeated after a lost reply can put the steps out of order.
		if len(value) < headerSize || stepOf(value) != m.step {
			return nil, errLost
		}
		m.step += 2
		if message, err = m.aead.Open(message, nil, value[headerSize:], value[:headerSize]); err != nil {
			return nil, errGarbled
		}
		size := int(binary.BigEndian.Uint32(value[stepSize:]))
		if len(message) >= size {
			return message, nil
		}
		if cap(message) < size {
			message = append(make([]byte, 0, size), message...)
		}
		if err := m.announce(ctx, m.step-1); err != nil {
			return nil, err
		}
	}
}

// write creates the mailbox at the first step, and later replaces its value. With swap, it returns the old one.
func (m *mailbox) write(ctx context.Context, value []byte, swap bool) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, redisconn.TransferTimeout)
	defer cancel()
	args := redis.SetArgs{Mode: "XX", KeepTTL: true, Get: swap}
	if m.watch != nil {
		args.KeepTTL, args.TTL = false, mailboxTTL
	}
	if stepOf(value) == 1 {
		args.Mode = ""
	}
	old, err := m.client.SetArgs(ctx, mailboxPrefix+m.job, value, args).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, errLost
	}
	return old, err
}

// announce tells the peer of a step. Of the first it hears through its queue.
func (m *mailbox) announce(ctx context.Context, step uint32) error {
	if step == 1 {
		return m.watch.enqueue(ctx, m)
	}
	m.publish(ctx, inboxChannel+m.peer, fmt.Append(nil, m.job, " ", step))
	return nil
}

// deliver passes an announcement on to its mailbox.
func (e *endpoint) deliver(announcement string) {
	job, number, _ := strings.Cut(announcement, " ")
	if step, err := strconv.ParseUint(number, 10, 32); err == nil {
		if m := e.mailbox(job); m != nil {
			m.announced.Store(uint32(step))
			notify(m.news)
		}
	}
}

func (e *endpoint) mailbox(job string) *mailbox {
	found, _ := e.mailboxes.Load(job)
	m, _ := found.(*mailbox)
	return m
}

// await returns nil once the peer has written that step. It polls too, since an announcement can be lost in a reconnect.
func (m *mailbox) await(ctx context.Context, step uint32) error {
	for redisFailed := false; m.announced.Load() < step; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-m.news:
			continue
		case <-m.ticker.C:
		}
		stored, err := m.poll(ctx)
		switch {
		case err != nil && redisFailed:
			return err
		case err != nil:
		case stored == 0:
			return errLost
		case stored >= step:
			return nil
		case m.watch != nil:
			if err := m.watch.check(ctx, stored > 1 && !redisFailed); err != nil {
				return err
			}
		}
		redisFailed = err != nil
	}
	return nil
}

// poll returns the stored step, or 0 if the mailbox is gone.
func (m *mailbox) poll(ctx context.Context) (uint32, error) {
	ctx, cancel := context.WithTimeout(ctx, redisconn.Timeout)
	defer cancel()
	pipe := m.client.Pipeline()
	if m.watch != nil {
		pipe.Expire(ctx, mailboxPrefix+m.job, mailboxTTL)
	}
	head := pipe.GetRange(ctx, mailboxPrefix+m.job, 0, stepSize-1)
	_, err := pipe.Exec(ctx)
	return stepOf([]byte(head.Val())), err
}

func stepOf(value []byte) uint32 {
	if len(value) < stepSize {
		return 0
	}
	return binary.BigEndian.Uint32(value)
}
