// Package behaviour tests the service as its callers see it: over real HTTP, in each of its set-ups.
//
// Every answer that a test receives is also checked against the OpenAPI description and the rules for problems.
package behaviour
