package worker

import (
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
)

// Each attempt at a job has one key in Redis, its slot, and an asynq task that holds only the attempt's id.
// The front creates the slot, renews its short expiry while it waits, and deletes it. A worker only ever replaces
// a slot that exists, so nothing that it writes can outlive the front's wait. The first byte tells the stage.
const (
	stageOrdered  = 'o' // then an order
	stageClaimed  = 'c' // then the id of the worker that took the order
	stageAnswered = 'a' // then an answer

	slotTTL = 15 * time.Second
)

func slotKey(attempt string) string { return "vidimus:job:" + attempt }

const (
	queueName = "vidimus"
	taskType  = "seal"

	// These keys are asynq's own. Its API can neither wait for a task nor, once Redis was wiped, look one up.
	pendingKey    = "asynq:{" + queueName + "}:pending"
	taskKeyPrefix = "asynq:{" + queueName + "}:t:"
)

// channels is the prefix of every channel's name. It holds the database's number, since channels span all databases.
type channels string

func channelsOf(client redis.UniversalClient) channels {
	database := 0
	if single, ok := client.(*redis.Client); ok {
		database = single.Options().DB
	}
	return channels("vidimus:" + strconv.Itoa(database) + ":")
}

// heartbeats carries each worker's [heartbeat] to every front.
func (c channels) heartbeats() string { return string(c) + "heartbeats" }

// rollCall is where a front that has just connected asks every worker for a heartbeat.
func (c channels) rollCall() string { return string(c) + "roll-call" }

// front carries the ids of that front's attempts as they are answered.
func (c channels) front(id string) string { return string(c) + "front:" + id }

// worker carries nothing. That worker subscribes to it, so it has a subscriber for as long as the process exists.
func (c channels) worker(id string) string { return string(c) + "worker:" + id }
