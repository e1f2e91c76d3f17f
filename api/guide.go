package api

import (
	"fmt"
	"net/http"
	"slices"

	"vidimus/api/page"
	"vidimus/api/wire"
)

const pathReference = "/docs"

const homeText = `Vidimus turns the facts of an event into a signed archival PDF.

API reference   %[1]s/docs
OpenAPI 3.1     %[1]s/openapi.json
Get a token     curl %[1]s/oauth/token -u CLIENT_ID:CLIENT_SECRET -d grant_type=client_credentials
Check a PDF     %[1]s/verify
`

func (a *api) home(x *exchange) error {
	if prefers(x.r.Header, mediaHTML) {
		return x.show(http.StatusOK)(a.visit(x).Home())
	}
	x.write(http.StatusOK, mediaText, fmt.Appendf(nil, homeText, a.origin(x.r)))
	return nil
}

func (a *api) newReference() (*page.Reference, error) {
	description, err := a.description()
	if err != nil {
		return nil, err
	}
	return page.NewReference(description, a.basePath)
}

func (a *api) showReference(x *exchange) error {
	reference, err := a.reference()
	if err != nil {
		return err
	}
	return x.show(http.StatusOK)(a.visit(x).Reference(reference, a.origin(x.r)))
}

// explainProblem is what a problem's type leads to.
func (a *api) explainProblem(x *exchange) error {
	i := slices.IndexFunc(wire.Kinds, func(kind wire.Kind) bool { return kind.Name == x.r.PathValue("name") })
	if i < 0 {
		return reject(wire.CodeNotFound, "There is no such kind of problem. "+a.basePath+pathReference+" lists them.")
	}
	kind := wire.Kinds[i]
	if prefers(x.r.Header, mediaHTML) {
		return x.show(http.StatusOK)(a.visit(x).Problem(kind, ""))
	}
	text := fmt.Appendf(nil, "%s (%d, %s)\n", kind.Title, kind.Status, kind.Code)
	for _, cause := range kind.Causes {
		text = fmt.Appendf(text, "\nCause: %s\nDo:    %s\n", cause.Why, cause.Remedy)
	}
	x.write(http.StatusOK, mediaText, fmt.Appendf(text, "\nAPI reference: %s%s\n", a.origin(x.r), pathReference))
	return nil
}
