package api

import (
	"net/http"
	"slices"
	"strings"

	"vidimus/api/wire"
	"vidimus/evidence"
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
		page.Items[i] = describeToReader(&found.Items[i])
	}
	if found.Next != "" {
		page.Next = &found.Next
	}
	return writeJSON(x, http.StatusOK, mediaJSON, &page)
}

var statuses = []store.Status{store.Pending, store.Completed, store.Failed, store.Erased}

func listQuery(x *exchange) (query store.Query, err error) {
	query = store.Query{Cursor: x.query.Get("cursor"), Reference: x.query.Get("reference"), Status: store.Status(strings.ToLower(x.query.Get("status")))}
	if query.Status != "" && !slices.Contains(statuses, query.Status) {
		return query, badParameter("status", "takes pending, completed, failed or erased")
	}
	if query.Held = x.query.Has("held"); query.Held && !strings.EqualFold(x.query.Get("held"), "true") {
		return query, badParameter("held", "takes only true")
	}
	if len(x.query["tag"]) > evidence.MaxTags {
		return query, badParameter("tag", "is given more than 50 times, and no evidence has so many")
	}
	for _, sent := range x.query["tag"] {
		tag, err := evidence.CleanTag(sent)
		if err != nil {
			return query, badParameter("tag", err.Error())
		}
		query.Tags = append(query.Tags, tag)
	}
	if query.Limit, err = x.pageSize(wire.DefaultPageSize); err != nil {
		return query, err
	}
	query.Since, query.Until, err = x.period()
	return query, err
}
