package client

import (
	"context"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"vidimus/api/wire"
)

// Filter narrows a list. The zero Filter lists everything.
type Filter struct {
	Reference    string
	Since, Until time.Time // bound the time of acceptance
	Tags         []string  // it has all of them
	Status       wire.Status
	Held         bool // only what is under a legal hold
}

// List yields the client's evidence, newest first, and fetches each page when it is needed. An error ends the list.
func (c *Client) List(ctx context.Context, filter Filter) iter.Seq2[Result, error] {
	query := periodQuery(filter.Since, filter.Until)
	query["tag"] = filter.Tags
	for name, value := range map[string]string{"reference": filter.Reference, "status": string(filter.Status)} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if filter.Held {
		query.Set("held", "true")
	}
	return paged[Result](ctx, c, wire.PathEvidence, query)
}

func paged[Item any](ctx context.Context, c *Client, path string, filters url.Values) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		query := maps.Clone(filters)
		query.Set("limit", strconv.Itoa(wire.MaxPageSize)) // a page costs one unit whatever its size
		for {
			var page struct {
				Items []Item  `json:"items"`
				Next  *string `json:"next"`
			}
			if err := c.do(ctx, &call{method: http.MethodGet, path: path + "?" + query.Encode(), read: readJSON(&page)}); err != nil {
				yield(*new(Item), err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if page.Next == nil {
				return
			}
			query.Set("cursor", *page.Next)
		}
	}
}
