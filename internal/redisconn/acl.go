package redisconn

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

// keyCommands are all that Vidimus and asynq run on keys, in scripts too, with arguments that Redis will look at.
// KEY is a key of the probe's own. The first makes it a string that expires, on which most of the others fail harmlessly.
var keyCommands = []string{
	"setex KEY 10 0", "set KEY 0 keepttl", "get KEY", "getrange KEY 0 0", "incr KEY", "exists KEY",
	"hget KEY a", "hset KEY a 0", "hdel KEY a",
	"lpush KEY a", "rpush KEY a", "rpoplpush KEY KEY", "lrem KEY 0 a", "llen KEY", "lrange KEY 0 0",
	"sadd KEY a", "srem KEY a", "sismember KEY a", "smembers KEY",
	"zadd KEY 0 a", "zrem KEY a", "zrange KEY 0 0", "zrangebyscore KEY 0 0", "zremrangebyscore KEY 0 0",
	"eval return 1 KEY", "evalsha 0 1 KEY", "expire KEY 0", "expireat KEY 0", "pexpireat KEY 0", "del KEY",
}

// deniedCommand finds the name in a NOPERM reply. That may be a command with which the connection opens, such as SELECT.
var deniedCommand = regexp.MustCompile(`to run the '([^']+)' command`)

// missingRules returns the ACL rules that the client's user lacks. It tries each command, since only an administrator
// may ask Redis what a user can do.
func missingRules(ctx context.Context, client redis.UniversalClient, options *redis.UniversalOptions) (rules []string) {
	note := func(err error, pattern string) {
		if !redis.IsPermissionError(err) {
			return
		}
		if name := deniedCommand.FindStringSubmatch(err.Error()); name != nil {
			pattern = "+" + name[1]
		}
		rules = append(rules, pattern)
	}
	pipe, patterns := client.Pipeline(), map[*redis.Cmd]string{}
	try := func(command, pattern string) {
		var args []any
		for word := range strings.FieldsSeq(command) {
			args = append(args, word)
		}
		patterns[pipe.Do(ctx, args...)] = pattern
	}
	for _, prefix := range []string{"vidimus:", "asynq:"} {
		for _, command := range keyCommands {
			try(strings.ReplaceAll(command, "KEY", prefix+"probe"), "~"+prefix+"*")
		}
	}
	channel := "vidimus:" + strconv.Itoa(options.DB) + ":probe"
	for _, command := range []string{"ping", "time", "pubsub numsub " + channel, "publish " + channel + " probe"} {
		try(command, "&vidimus:*")
	}
	try("publish asynq:cancel probe", "&asynq:cancel") // the id of no task
	if options.IsClusterMode {
		try("asking", "")
	}
	_, _ = pipe.Exec(ctx) // each command has its own error
	for command, pattern := range patterns {
		note(command.Err(), pattern)
	}

	subscription := client.Subscribe(ctx, channel)
	defer subscription.Close()
	_, err := subscription.Receive(ctx)
	note(err, "&vidimus:*")
	slices.Sort(rules)
	return slices.Compact(rules)
}
