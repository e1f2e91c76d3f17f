package worker

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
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
	stepSize     = 4
)

var errLost = errors.New("the job was lost on its way")

// mailbox is the one key in Redis through which a job's order goes out and its answer comes back. The front creates it,
// renews its expiry while it waits, and deletes it. A worker only ever replaces it, so nothing outlives the front's wait.
//
// Each value begins with its step. An odd step is a message, and the even one after it says that this was taken.
// Messages are encrypted under a key that Redis never stores, so a copy on its disk cannot outlast an erasure.
type mailbox struct {
	*endpoint
	job, peer string
	aead      cipher.AEAD
	ticker    *time.Ticker
	step      uint32        // of the next message, whichever side writes it
	announced atomic.Uint32 // the last step that the peer has told of
	news      chan struct{}
	delivery  *delivery // on the front's side only
}

func (e *endpoint) openMailbox(job, peer, secret string, delivery *delivery) *mailbox {
	key := sha256.Sum256([]byte(secret + job))
	block, _ := aes.NewCipher(key[:]) // these fail only for other sizes of key and block
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	m := &mailbox{
		endpoint: e, job: job, peer: peer, aead: aead, ticker: time.NewTicker(pollInterval), step: 1,
		news: make(chan struct{}, 1), delivery: delivery,
	}
	e.mailboxes.Store(job, m)
	return m
}

func (m *mailbox) close(ctx context.Context) {
	m.mailboxes.CompareAndDelete(m.job, m)
	m.ticker.Stop()
	if m.delivery != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), redisconn.Timeout)
		defer cancel()
		m.client.Del(ctx, mailboxPrefix+m.job) // failing that, it expires
	}
}

// send passes the parts on as one message.
func (m *mailbox) send(ctx context.Context, parts ...[]byte) error {
	header := binary.BigEndian.AppendUint32(nil, m.step)
	if _, err := m.write(ctx, m.aead.Seal(bytes.Clone(header), nil, bytes.Join(parts, nil), header), false); err != nil {
		return err
	}
	if m.step += 2; m.step == 3 {
		return m.delivery.enqueue(ctx, m)
	}
	m.announce(ctx, m.step-2)
	return nil
}

func (m *mailbox) receive(ctx context.Context) ([]byte, error) {
	if err := m.await(ctx, m.step); err != nil {
		return nil, err
	}
	value, err := m.write(ctx, binary.BigEndian.AppendUint32(nil, m.step+1), true)
	if err != nil {
		return nil, err
	}
	// A command that is repeated after a lost reply can put the steps out of order.
	if stepOf(value) != m.step {
		return nil, errLost
	}
	m.step += 2
	message, err := m.aead.Open(nil, nil, value[stepSize:], value[:stepSize])
	if err != nil {
		return nil, errGarbled
	}
	return message, nil
}

// write creates the mailbox at the first step, and later replaces its value. With swap, it returns the old one.
func (m *mailbox) write(ctx context.Context, value []byte, swap bool) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, redisconn.TransferTimeout)
	defer cancel()
	args := redis.SetArgs{Mode: "XX", KeepTTL: true, Get: swap}
	if stepOf(value) == 1 {
		args = redis.SetArgs{TTL: mailboxTTL}
	}
	old, err := m.client.SetArgs(ctx, mailboxPrefix+m.job, value, args).Bytes()
	if errors.Is(err, redis.Nil) {
		return nil, errLost
	}
	return old, err
}

func (m *mailbox) announce(ctx context.Context, step uint32) {
	m.publish(ctx, inboxChannel+m.peer, fmt.Append(nil, m.job, " ", step))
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
		case m.delivery != nil:
			if err := m.delivery.check(ctx, stored > 1 && !redisFailed); err != nil {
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
	if m.delivery != nil {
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
