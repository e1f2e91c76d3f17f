package api

import (
	"fmt"
	"net/http"
	"strconv"

	"vidimus/api/wire"
	"vidimus/store"
)

func (a *api) list(x *exchange, client *store.Client) error {
	query, err := listQuery(x)
	if err != nil {
		return err
	}
	query.ClientID = client.ID
	found, err := a.Store.List(x.r.Context(), query)
	if err != nil {
		return stored(err)
	}
	page := wire.Page{Items: make([]wire.Result, len(found.Items))}
	for i := range found.Items {
		page.Items[i] = Describe(&found.Items[i], false)
	}
	if found.Next != "" {
		page.Next = &found.Next
	}
	return writeJSON(x, http.StatusOK, mediaJSON, &page)
}

func listQuery(x *exchange) (query store.Query, err error) {
	query = store.Query{Limit: wire.DefaultPageSize, Cursor: x.query.Get("cursor"), Reference: x.query.Get("reference")}
	if x.query.Has("limit") {
		if query.Limit, err = strconv.Atoi(x.query.Get("limit")); err != nil || query.Limit < 1 || query.Limit > wire.MaxPageSize {
			return query, badParameter("limit", fmt.Sprintf("takes a number from 1 to %d", wire.MaxPageSize))
		}
	}
	query.Since, query.Until, err = x.period()
	return query, err
}
