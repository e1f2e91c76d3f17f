package openapi

import (
	"github.com/danielgtaylor/huma/v2"

	"vidimus/api/wire"
	"vidimus/scope"
)

var scopeMeanings = map[string]string{
	scope.Issue.String():  "Issue and preview evidence.",
	scope.Read.String():   "Read results, PDFs, listings and usage; make links and exports.",
	scope.Erase.String():  "Erase evidence.",
	scope.Manage.String(): "Place and release holds, and keep brands.",
}

func needs(needed scope.Set) []map[string][]string {
	return []map[string][]string{{"oauth": needed.Names()}}
}

// addRecordPaths adds the routes of links, holds and brands.
func (d describer) addRecordPaths(paths map[string]*huma.PathItem) {
	id := []*huma.Param{evidenceID()}
	badBody := []wire.Code{wire.CodeMalformedJSON, wire.CodeIncompleteBody, wire.CodeTooLarge, wire.CodeInvalidBody}

	paths[wire.PathEvidence+"/{id}/links"] = &huma.PathItem{Post: &huma.Operation{
		OperationID: "linkEvidence", Summary: "Make a link that downloads the PDF with no token", Security: needs(scope.Read), Parameters: id,
		RequestBody: &huma.RequestBody{Content: body(d, mediaJSON, wire.LinkRequest{ExpiresIn: new(3600.0)})},
		Responses: d.authenticated(responses{"201": answer("The link.", body(d, mediaJSON, wire.Link{
			URL: "https://evidence.example.com" + wire.PathLinks + "/vl_secret", ExpiresAt: exampleTime,
		}))}, append(badBody, wire.CodeNotFound, wire.CodeInProgress, wire.CodeErased, wire.CodeDoesNotFit, wire.CodeEvidenceFailed)...),
	}}
	paths[wire.PathLinks+"/{secret}"] = &huma.PathItem{Get: &huma.Operation{
		OperationID: "followLink", Summary: "Download a PDF by its link", Security: noToken(),
		Description: "Under Accept: text/html, problems are pages.",
		Parameters:  append(conditions(), parameter("path", "secret", "As the link has it.")),
		Responses:   d.counted(downloads(), wire.CodeNotFound, wire.CodeErased, wire.CodePrecondition, wire.CodeRange),
	}}

	paths[wire.PathEvidence+"/{id}/hold"] = &huma.PathItem{
		Put: &huma.Operation{
			OperationID: "holdEvidence", Summary: "Place a legal hold", Security: needs(scope.Manage), Parameters: id,
			Description: "Nothing can erase the evidence until the hold is released. Placing it again replaces the reason.",
			RequestBody: &huma.RequestBody{Content: body(d, mediaJSON, wire.Hold{Reason: "Case 2027/114"})},
			Responses: d.authenticated(responses{"204": answer("Held.", nil)},
				append(badBody, wire.CodeNotFound, wire.CodeErased, wire.CodeOutcomeUnknown)...),
		},
		Delete: &huma.Operation{
			OperationID: "releaseEvidence", Summary: "Release a legal hold", Security: needs(scope.Manage), Parameters: id,
			Description: "Evidence whose erase_after has passed is then erased within a minute. Releasing twice is harmless.",
			Responses:   d.authenticated(responses{"204": answer("Not held.", nil)}, wire.CodeNotFound, wire.CodeOutcomeUnknown),
		},
	}

	name := []*huma.Param{parameter("path", "name", "One line of up to 100 characters, by which documents choose the brand.")}
	brand := wire.Brand{Name: "harbour", DisplayName: "Harbour Lettings", Color: "#1f4e79"}
	paths[wire.PathBrands] = &huma.PathItem{Get: &huma.Operation{
		OperationID: "listBrands", Summary: "List the brands, by name", Security: needs(scope.Manage), Parameters: paging(wire.MaxPageSize),
		Responses: d.authenticated(responses{"200": answer("One page.", body(d, mediaJSON, wire.Brands{Items: []wire.Brand{brand}}))}),
	}}
	paths[wire.PathBrands+"/{name}"] = &huma.PathItem{
		Put: &huma.Operation{
			OperationID: "putBrand", Summary: "Create a brand, or replace it whole", Security: needs(scope.Manage), Parameters: name,
			RequestBody: &huma.RequestBody{Required: true, Content: body(d, mediaJSON, brand)},
			Responses: d.authenticated(responses{
				"200": answer("Replaced.", body(d, mediaJSON, brand)), "201": answer("Created.", body(d, mediaJSON, brand)),
			}, append(badBody, wire.CodeOutcomeUnknown)...),
		},
		Get: &huma.Operation{
			OperationID: "getBrand", Summary: "Read a brand with its logo", Security: needs(scope.Manage), Parameters: name,
			Responses: d.authenticated(responses{"200": answer("The brand.", body(d, mediaJSON, brand))}, wire.CodeNotFound),
		},
		Delete: &huma.Operation{
			OperationID: "deleteBrand", Summary: "Delete a brand", Security: needs(scope.Manage), Parameters: name,
			Description: "Documents that are accepted already are still drawn with it.",
			Responses:   d.authenticated(responses{"204": answer("Deleted.", nil)}, wire.CodeNotFound, wire.CodeOutcomeUnknown),
		},
	}
}
