package redisconn

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

var parameters = []string{"ca", "cert", "key", "password_file", "sentinel_username", "sentinel_password"}

// hostList cuts the hosts out of a URL, since net/url reads only one.
var hostList = regexp.MustCompile(`^([^/]+://(?:[^/?#]*@)?)([^/?#]+)(.*)$`)

// parse returns errors that continue the words "the Redis URL".
func parse(raw string) (*redis.UniversalOptions, error) {
	errUnreadable := errors.New("cannot be read: write it like redis://:PASSWORD@host:6379, " +
		"with any / ? # % or space in the password percent-encoded")
	parts := hostList.FindStringSubmatch(strings.TrimSpace(raw))
	if parts == nil {
		return nil, errUnreadable
	}
	hosts := strings.Split(parts[2], ",")
	u, err := url.Parse(parts[1] + parts[3])
	if err != nil || u.Fragment != "" || strings.Contains(u.Path, "@") {
		return nil, errUnreadable
	}
	// A plus sign in a password or a file's name is no space.
	query, err := url.ParseQuery(strings.ReplaceAll(u.RawQuery, "+", "%2B"))
	if err != nil {
		return nil, errUnreadable
	}
	for name := range query {
		if strings.Contains(name, "@") {
			return nil, errUnreadable
		}
		if !slices.Contains(parameters, name) {
			return nil, fmt.Errorf("has an unknown parameter: the known ones are %s", strings.Join(parameters, ", "))
		}
	}
	transport, topology, _ := strings.Cut(u.Scheme, "+")
	if transport != "redis" && transport != "rediss" || !slices.Contains([]string{"", "sentinel", "cluster"}, topology) {
		return nil, errors.New("must start with redis://, redis+sentinel:// or redis+cluster:// (rediss for TLS)")
	}

	options := &redis.UniversalOptions{
		Username:         u.User.Username(),
		SentinelUsername: query.Get("sentinel_username"),
		SentinelPassword: query.Get("sentinel_password"),
	}
	options.Password, _ = u.User.Password()
	if query.Has("password_file") {
		if options.Password != "" {
			return nil, errors.New("has both a password and a password_file")
		}
		password, err := os.ReadFile(query.Get("password_file"))
		if err != nil {
			return nil, fmt.Errorf("names a password_file that cannot be read: %w", err)
		}
		if options.Password = strings.TrimRight(strings.TrimPrefix(string(password), "\ufeff"), "\r\n"); options.Password == "" {
			return nil, errors.New("names a password_file that is empty")
		}
	}
	if options.Username != "" && options.Password == "" {
		return nil, errors.New("has a user but no password: a password alone follows a colon, as in redis://:PASSWORD@host")
	}
	if err := locate(options, topology, hosts, u.Path); err != nil {
		return nil, err
	}
	if transport == "rediss" {
		if options.TLSConfig, err = loadTLS(query); err != nil {
			return nil, err
		}
	} else if query.Has("ca") || query.Has("cert") || query.Has("key") {
		return nil, errors.New("names TLS files, so it must start with rediss")
	}
	if options.Password == "" && !query.Has("cert") && slices.ContainsFunc(options.Addrs, offLoopback) {
		return nil, errors.New("needs a password or a client certificate unless Redis is on loopback, " +
			"because whoever can write to Redis can obtain seals")
	}
	return options, nil
}

// locate fills in the servers and the database that the URL points to.
func locate(options *redis.UniversalOptions, topology string, hosts []string, path string) error {
	database, defaultPort := strings.Trim(path, "/"), "6379"
	if topology == "sentinel" {
		defaultPort = "26379"
		if options.MasterName, database, _ = strings.Cut(database, "/"); options.MasterName == "" {
			return errors.New("must name the master, as in redis+sentinel://host1,host2,host3/mymaster")
		}
	}
	for _, host := range hosts {
		server, err := url.Parse("//" + host)
		if err != nil || server.Hostname() == "" {
			return errors.New("lacks a host, or has one that is not HOST or HOST:PORT")
		}
		options.Addrs = append(options.Addrs, net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), defaultPort)))
	}
	if topology == "" && len(options.Addrs) > 1 {
		return errors.New("lists several hosts, so it must start with redis+sentinel:// or redis+cluster://")
	}
	number, err := strconv.ParseUint(cmp.Or(database, "0"), 10, 16)
	if err != nil {
		return errors.New("must end in a database number, or in none")
	}
	options.DB, options.IsClusterMode = int(number), topology == "cluster"
	if options.IsClusterMode && options.DB != 0 {
		return errors.New("names a database, but a cluster has only one")
	}
	return nil
}

func hostOf(addr string) string {
	host, _, _ := net.SplitHostPort(addr)
	return host
}

func offLoopback(addr string) bool {
	host := hostOf(addr)
	ip, err := netip.ParseAddr(host)
	return !strings.EqualFold(host, "localhost") && (err != nil || !ip.IsLoopback())
}
