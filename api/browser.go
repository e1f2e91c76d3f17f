package api

import (
	"cmp"
	"net/http"
	"strings"

	"vidimus/api/page"
	"vidimus/api/wire"
)

// visit hands a link's id on from every page, so that no other genuine file can pass for the one that it names.
func (a *api) visit(x *exchange) page.Visit {
	visit := page.Visit{Base: a.basePath, Lang: x.r.URL.Query().Get("lang"), AcceptLanguage: x.r.Header.Get("Accept-Language")}
	if isCheck(x.r) {
		visit.ID = linkedID(x.r)
	}
	return visit
}

func isCheck(r *http.Request) bool { return strings.HasPrefix(r.Pattern, pathVerify) }

func isRead(r *http.Request) bool { return r.Method == http.MethodGet || r.Method == http.MethodHead }

// show returns a function that answers with a page, unless drawing it failed.
func (x *exchange) show(status int) func([]byte, error) error {
	return func(html []byte, err error) error {
		if err != nil {
			return err
		}
		header := x.w.Header()
		header.Set("Content-Security-Policy", page.Policy())
		header.Set("Referrer-Policy", "no-referrer")
		if x.r.Method == http.MethodPost {
			// A browser that may not keep the answer to a form offers, on Back, to send the form again.
			header.Set("Cache-Control", "private, max-age=0")
		}
		x.write(status, mediaHTML+"; charset=utf-8", html)
		return nil
	}
}

// answerProblem gives a person a page, and a program JSON.
func (a *api) answerProblem(x *exchange, failure *problemError) {
	isLink := strings.HasPrefix(x.r.Pattern, wire.PathLinks)
	// Some HTTP libraries ask for HTML by default, but nobody sends a token or a body from the address bar.
	byPerson := isCheck(x.r) || isLink || isRead(x.r) && bearerToken(x.r.Header) == ""
	if !byPerson || !prefers(x.r.Header, mediaHTML) {
		a.writeProblem(x, failure)
		return
	}
	problem, visit := a.problem(x, failure), a.visit(x)
	show := x.show(problem.Status)
	result := func(findings map[wire.Code]page.Finding, usual page.Finding) page.Result {
		return page.Result{Finding: cmp.Or(findings[failure.code], transientFindings[failure.code], usual), Seconds: failure.retryAfter}
	}
	var err error
	switch {
	case isCheck(x.r):
		err = show(visit.Form(result(checkFindings, page.NoFile)))
	case isLink:
		err = show(visit.Notice(result(linkFindings, page.LinkEnded)))
	case x.r.Pattern == "/":
		err = show(visit.Notice(page.Result{Finding: page.NoPage}))
	default:
		err = show(visit.Problem(failure.code.Kind(), problem.Detail))
	}
	if err != nil {
		a.writeProblem(x, problemFor(err))
	}
}

var (
	transientFindings = map[wire.Code]page.Finding{
		wire.CodeRateLimited: page.Wait, wire.CodeUnavailable: page.Unavailable, wire.CodeInternal: page.Unavailable,
	}
	checkFindings = map[wire.Code]page.Finding{wire.CodeTooLarge: page.TooLarge, wire.CodeIncompleteBody: page.Incomplete}
	linkFindings  = map[wire.Code]page.Finding{wire.CodeErased: page.LinkErased}
)
