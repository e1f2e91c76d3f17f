package openapi

import (
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"vidimus/api/wire"
)

// responses are keyed by status.
type responses = map[string]*huma.Response

// counted adds the problems of any counted route, and those given, to a route's other responses.
func (d describer) counted(all responses, codes ...wire.Code) responses {
	return d.withProblems(all, append(codes, wire.CodeRateLimited, wire.CodeInternal, wire.CodeUnavailable)...)
}

// authenticated is counted for a route that needs a token.
func (d describer) authenticated(all responses, codes ...wire.Code) responses {
	return d.counted(all, append(codes, wire.CodeInvalidParameter, wire.CodeInvalidToken, wire.CodeInsufficientScope)...)
}

func (d describer) withProblems(all responses, codes ...wire.Code) responses {
	for _, code := range codes {
		kind := code.Kind()
		status := strconv.Itoa(kind.Status)
		if all[status] == nil {
			var headers []string
			if kind.Status == http.StatusConflict || kind.Status == http.StatusTooManyRequests || kind.Status == http.StatusServiceUnavailable {
				headers = []string{"Retry-After"}
			}
			content := body(d, wire.ProblemMediaType, wire.Problem{})
			content[wire.ProblemMediaType].Example = nil
			content[wire.ProblemMediaType].Examples = map[string]*huma.Example{}
			all[status] = answer("", content, headers...)
		}
		all[status].Description += "- `" + string(code) + "`: " + kind.Advice + "\n"
		all[status].Content[wire.ProblemMediaType].Examples[string(code)] = &huma.Example{Value: exampleProblem(kind)}
	}
	return all
}
