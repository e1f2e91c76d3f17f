package wire

// Token is the answer of the token route (RFC 6749, section 5.1).
type Token struct {
	AccessToken string `json:"access_token"`
	TokenType   string `json:"token_type" enum:"Bearer"`
	ExpiresIn   int    `json:"expires_in" doc:"Seconds."`
	Scope       string `json:"scope" doc:"What the token may do, with spaces between."`
}

// TokenError is a refusal by the token route (RFC 6749, section 5.2).
type TokenError struct {
	Error       string `json:"error" enum:"invalid_request,invalid_client,invalid_scope,unsupported_grant_type"`
	Description string `json:"error_description"`
}

// ServerMetadata tells OAuth libraries where and how to get a token (RFC 8414).
type ServerMetadata struct {
	Issuer        string   `json:"issuer"`
	TokenEndpoint string   `json:"token_endpoint"`
	AuthMethods   []string `json:"token_endpoint_auth_methods_supported" nullable:"false"`
	GrantTypes    []string `json:"grant_types_supported" nullable:"false"`
	Scopes        []string `json:"scopes_supported" nullable:"false"`
	ResponseTypes []string `json:"response_types_supported" nullable:"false"`
}
