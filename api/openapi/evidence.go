package openapi

import (
	"github.com/danielgtaylor/huma/v2"

	"vidimus/api/wire"
	"vidimus/evidence"
	"vidimus/scope"
)

func evidenceID() *huma.Param {
	return parameter("path", "id", "The evidence id. Another client's answers 404.")
}

func conditions() []*huma.Param {
	return []*huma.Param{
		parameter("header", "Range", "Part of the file, such as bytes=0-1023."),
		parameter("header", "If-None-Match", "The ETag of a copy that you hold."),
	}
}

func downloads() responses {
	return responses{
		"200": answer("The PDF.", pdfFile(), "ETag", "Content-Disposition"),
		"206": answer("The range asked for.", pdfFile(), "ETag"),
		"304": answer("Your copy is the file.", nil, "ETag"),
	}
}

func paging(usual int) []*huma.Param {
	limit := parameter("query", "limit", "The most items on a page.")
	limit.Schema = &huma.Schema{Type: huma.TypeInteger, Minimum: new(1.0), Maximum: new(float64(wire.MaxPageSize)), Default: usual}
	return []*huma.Param{limit, parameter("query", "cursor", "The next of the page before. Send the same filters with it.")}
}

func (d describer) evidencePaths() map[string]*huma.PathItem {
	id := evidenceID()
	return map[string]*huma.PathItem{
		wire.PathEvidence: {Post: d.issueOne(), Get: d.list()},
		wire.PathBatch: {Post: d.issue("issueBatch", "Issue evidence of several documents", "Batch",
			"All are issued, or none. Spends one standard unit, and one evidence unit a document.")},
		wire.PathPreview: {Post: d.preview()},
		wire.PathEvidence + "/{id}": {
			Get: &huma.Operation{
				OperationID: "getEvidence", Summary: "Read a result", Security: needs(scope.Read), Parameters: []*huma.Param{id},
				Responses: d.authenticated(responses{
					"200": answer("The result. While it is pending, Retry-After says when to ask again.",
						body(d, mediaJSON, exampleResult()), "Retry-After"),
				}, wire.CodeNotFound),
			},
			Delete: &huma.Operation{
				OperationID: "eraseEvidence", Summary: "Erase evidence for good", Security: needs(scope.Erase), Parameters: []*huma.Param{id},
				Description: "Erases the PDF, the facts, the reference and the tags. The digest, the ledger's entry and the charge stay. Erasing twice is harmless.",
				Responses: d.authenticated(responses{"204": answer("Erased.", nil)},
					wire.CodeNotFound, wire.CodeInProgress, wire.CodeRetained, wire.CodeOutcomeUnknown),
			},
		},
		wire.PathEvidence + "/{id}/pdf": {Get: &huma.Operation{
			OperationID: "downloadEvidence", Summary: "Download the PDF", Security: needs(scope.Read), Parameters: append(conditions(), id),
			Responses: d.authenticated(downloads(),
				wire.CodeNotFound, wire.CodeInProgress, wire.CodeErased, wire.CodePrecondition, wire.CodeRange, wire.CodeDoesNotFit, wire.CodeEvidenceFailed),
		}},
		wire.PathUsage: {Get: &huma.Operation{
			OperationID: "getUsage", Summary: "Read limits and charges", Security: needs(scope.Read),
			Parameters: []*huma.Param{
				parameter("query", "since", "Only the charges from this date on (UTC)."),
				parameter("query", "until", "Only the charges up to the end of this date (UTC)."),
			},
			Responses: d.authenticated(responses{"200": answer("The client's usage.", body(d, mediaJSON, exampleUsage()))}),
		}},
	}
}

func (d describer) issueOne() *huma.Operation {
	operation := d.issue("issueEvidence", "Issue evidence of one document", "Document",
		"Spends one standard and one evidence unit. Under Accept: application/pdf the answer is the PDF itself.")
	operation.Responses["201"].Content[mediaPDF] = pdfFile()[mediaPDF]
	operation.Responses["201"].Headers["ETag"] = header("ETag")
	return operation
}

func (d describer) issue(id, summary, schema, description string) *huma.Operation {
	headers := []string{"Location", wire.HeaderReplayed, wire.HeaderCached}
	return &huma.Operation{
		OperationID: id, Summary: summary, Description: description, Security: needs(scope.Issue),
		Parameters: []*huma.Param{
			required(parameter("header", wire.HeaderIdempotencyKey, "Up to 191 bytes. New for each call, and the same when you resend it.")),
			parameter("header", "Prefer", "respond-async: answer 202 once the call is accepted."),
			parameter("header", "Cache-Control", "no-cache: make fresh evidence even of a document sent a moment ago."),
		},
		RequestBody: jsonOrForm(schema),
		Responses: d.authenticated(responses{
			"201": answer("Completed, now or under this key before.",
				body(d, mediaJSON, wire.Answer{Charged: 1, Results: []wire.Result{exampleResult()}}), headers...),
			"202": answer("Accepted. Poll each result, or wait for the webhook.",
				body(d, mediaJSON, wire.Answer{Results: []wire.Result{examplePending()}}), append(headers, "Retry-After")...),
		}, wire.CodeKeyRequired, wire.CodeKeyInvalid, wire.CodeMalformedJSON, wire.CodeIncompleteBody,
			wire.CodeInProgress, wire.CodeConflict, wire.CodeErased, wire.CodeTooLarge, wire.CodeInvalidDocument,
			wire.CodeBatchExceedsLimit, wire.CodeDoesNotFit, wire.CodeEvidenceFailed, wire.CodeOutcomeUnknown),
	}
}

func (d describer) preview() *huma.Operation {
	return &huma.Operation{
		OperationID: "previewEvidence", Summary: "Draw a document without issuing it", Security: needs(scope.Issue), RequestBody: jsonOrForm("Document"),
		Description: "Spends one standard and one evidence unit. Takes no key; nothing is sealed, stored or charged.",
		Responses: d.authenticated(responses{
			"200": answer("The PDF, unsealed, with each page marked as a preview.", pdfFile(), wire.HeaderPages, wire.HeaderWarnings),
		}, wire.CodeMalformedJSON, wire.CodeIncompleteBody, wire.CodeTooLarge, wire.CodeInvalidDocument, wire.CodeDoesNotFit, wire.CodeEvidenceFailed),
	}
}

func jsonOrForm(schema string) *huma.RequestBody {
	return &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		mediaJSON: {Schema: named(schema)}, "multipart/form-data": withParts(schema),
	}}
}

// withParts describes a form that holds JSON of that schema, and the files that it names.
func withParts(schema string) *huma.MediaType {
	file := &huma.Schema{Description: `The bytes of a file or an image that the JSON names as a "part". Each must be used.`}
	return &huma.MediaType{
		Schema: &huma.Schema{
			Type: huma.TypeObject, Required: []string{evidence.DocumentPart}, AdditionalProperties: file,
			Properties: map[string]*huma.Schema{evidence.DocumentPart: named(schema)},
		},
		Encoding: map[string]*huma.Encoding{evidence.DocumentPart: {ContentType: mediaJSON}},
	}
}

func (d describer) list() *huma.Operation {
	tag := parameter("query", "tag", "Only evidence with this tag. Repeated, with all of them.")
	tag.Schema, tag.Explode = &huma.Schema{Type: huma.TypeArray, Items: text(), MaxItems: new(evidence.MaxTags)}, new(true)
	status := parameter("query", "status", "Only evidence with this status.")
	status.Schema.Enum = []any{wire.Pending, wire.Completed, wire.Failed, wire.Erased}
	return &huma.Operation{
		OperationID: "listEvidence", Summary: "List evidence, newest first", Security: needs(scope.Read),
		Parameters: append(paging(wire.DefaultPageSize),
			parameter("query", "reference", "Only evidence with exactly this reference."), tag, status,
			parameter("query", "held", "true: only evidence that is under a legal hold."),
			parameter("query", "since", "Only evidence created at or after this time (RFC 3339), or from this date on (UTC)."),
			parameter("query", "until", "Only evidence created before this time (RFC 3339), or up to the end of this date (UTC)."),
		),
		Responses: d.authenticated(responses{
			"200": answer("One page.", body(d, mediaJSON, wire.Page{Items: []wire.Result{exampleResult()}})),
		}),
	}
}

func (d describer) webhook() *huma.Operation {
	return &huma.Operation{
		OperationID: "evidenceEnded", Summary: "Evidence was completed or has failed", Security: noToken(),
		Description: "Sent to the client's webhook URL as Standard Webhooks, at least once, and retried for a day.",
		Parameters: []*huma.Param{
			required(parameter("header", "webhook-id", "The same at each attempt.")),
			required(parameter("header", "webhook-timestamp", "The attempt's time, in Unix seconds.")),
			required(parameter("header", "webhook-signature", "v1, then the HMAC-SHA256 of id.timestamp.body in base64.")),
		},
		RequestBody: &huma.RequestBody{Required: true,
			Content: body(d, mediaJSON, wire.Event{Type: wire.EventCompleted, Timestamp: exampleTime, Data: exampleResult()})},
		Responses: responses{"2XX": {Description: "Received. Anything else, a redirect too, is retried."}},
	}
}
