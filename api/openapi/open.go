package openapi

import (
	"github.com/danielgtaylor/huma/v2"

	"vidimus/api/wire"
	"vidimus/scope"
)

func noToken() []map[string][]string { return []map[string][]string{} }

// addOpenPaths adds the routes that need no token.
func (d describer) addOpenPaths(paths map[string]*huma.PathItem) {
	get := func(path, id, summary string, all responses, parameters ...*huma.Param) {
		paths[path] = &huma.PathItem{Get: &huma.Operation{
			OperationID: id, Summary: summary, Security: noToken(), Parameters: parameters, Responses: all,
		}}
	}
	ok := func(content map[string]*huma.MediaType) responses {
		return responses{"200": {Description: "OK.", Content: content}}
	}

	paths[wire.PathToken] = &huma.PathItem{Post: d.token()}
	get(wire.PathMetadata, "getServerMetadata", "Read the OAuth metadata (RFC 8414)", ok(body(d, mediaJSON, wire.ServerMetadata{
		Issuer: "https://evidence.example.com", TokenEndpoint: "https://evidence.example.com" + wire.PathToken,
		AuthMethods: []string{"client_secret_basic"}, GrantTypes: []string{"client_credentials"}, ResponseTypes: []string{},
		Scopes: scope.All.Names(),
	})))

	get("/verify", "showVerifier", "The public page that checks files", d.counted(responses{
		"200": page("The form."), "404": page("Nothing was issued under the id given."),
	}), linkedID(), pageLanguage())
	paths["/verify"].Post = d.verifyFile()
	get("/verify/{id}", "verifyId", "The public record of an evidence id", d.counted(responses{
		"200": page("Its digest, its sealer, its time of sealing and whether it was erased."), "404": page("Nothing was issued under this id."),
	}), parameter("path", "id", "The evidence id. Case and punctuation do not count; o is read as 0, and i and l as 1."), pageLanguage())
	get("/ca.pem", "getRoots", "The roots, present and past, that seals chain to",
		d.counted(responses{"200": answer("The certificates.", plain("application/x-pem-file"))}))

	get("/openapi.json", "getDescription", "This description", ok(map[string]*huma.MediaType{mediaJSON: {Schema: &huma.Schema{Type: huma.TypeObject}}}))
	get("/docs", "showReference", "This description, for people to read", ok(plain("text/html")))
	get("/problems/{name}", "explainProblem", "A problem's causes, and what to do",
		d.withProblems(ok(map[string]*huma.MediaType{"text/plain": {Schema: text()}, "text/html": {Schema: text()}}), wire.CodeNotFound), parameter("path", "name", "Such as rate-limit."))
	get("/healthz", "getHealth", "Is the process alive?", ok(plain("text/plain")))
	get("/readyz", "getReadiness", "Can it issue evidence now?", d.withProblems(ok(plain("text/plain")), wire.CodeUnavailable))
}

func page(description string) *huma.Response { return answer(description, plain("text/html")) }

func linkedID() *huma.Param {
	return parameter("query", "id", "The evidence that each file should be.")
}

func pageLanguage() *huma.Param {
	return parameter("query", "lang", "The page's language, such as de. By default it follows Accept-Language.")
}

func form(mediaType, needed string, fields map[string]*huma.Schema) *huma.RequestBody {
	return &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		mediaType: {Schema: &huma.Schema{Type: huma.TypeObject, Required: []string{needed}, Properties: fields}},
	}}
}

func (d describer) token() *huma.Operation {
	return &huma.Operation{
		OperationID: "getToken", Summary: "Get a bearer token", Security: noToken(),
		Description: "OAuth 2 client credentials. Send the id and the secret as Basic credentials or in the form.",
		RequestBody: form("application/x-www-form-urlencoded", "grant_type", map[string]*huma.Schema{
			"grant_type": {Type: huma.TypeString, Enum: []any{"client_credentials"}}, "client_id": text(), "client_secret": text(),
			"scope": {Type: huma.TypeString, Description: "Narrows the token to these scopes, with spaces between. By default it has all of the credential's."},
		}),
		Responses: d.counted(responses{
			"200": answer("A token that lives one hour.",
				body(d, mediaJSON, wire.Token{AccessToken: "vt_…", TokenType: "Bearer", ExpiresIn: 3600, Scope: scope.All.String()})),
			"400": answer("Fix the request.",
				body(d, mediaJSON, wire.TokenError{Error: "unsupported_grant_type", Description: "Use grant_type=client_credentials."})),
			"401": answer("The id or the secret is wrong, or the client is disabled.",
				body(d, mediaJSON, wire.TokenError{Error: "invalid_client", Description: "No enabled client has this id and secret."})),
		}),
	}
}

func (d describer) verifyFile() *huma.Operation {
	return &huma.Operation{
		OperationID: "verifyFile", Summary: "Were exactly these files issued here?", Security: noToken(),
		Description: "Each upload is hashed, and never parsed or kept. Under Accept: text/html, problems are pages too.",
		Parameters:  []*huma.Param{linkedID(), pageLanguage()},
		RequestBody: form("multipart/form-data", "file", map[string]*huma.Schema{"file": {
			Type: huma.TypeString, Format: "binary", Description: "A PDF. The field may be repeated, for up to 20 files and 1 GiB in all.",
		}}),
		Responses: d.counted(responses{
			"200": page("Each was."), "404": page("At least one was not."), "409": page("Each was, but at least one under another id than the one given."),
		}, wire.CodeInvalidParameter, wire.CodeIncompleteBody, wire.CodeTooLarge),
	}
}
