package openapi

import (
	"github.com/danielgtaylor/huma/v2"

	"vidimus/api/wire"
	"vidimus/scope"
)

func (d describer) addExportPath(paths map[string]*huma.PathItem) {
	archive := map[string]*huma.MediaType{wire.ExportMediaType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}
	paths[wire.PathExport] = &huma.PathItem{Get: &huma.Operation{
		OperationID: "exportEvidence", Summary: "Download a period's evidence, with the proof that none is missing", Security: needs(scope.Read),
		Description: "Spends one evidence unit, and is not charged. The archive is streamed. If it fails half-way, the connection " +
			"is cut and the archive has no directory: ask again.",
		Parameters: []*huma.Param{
			parameter("query", "since", "Only evidence completed at or after this time (RFC 3339), or from this date on (UTC)."),
			parameter("query", "until", "Only evidence completed before this time (RFC 3339), or up to the end of this date (UTC)."),
		},
		Responses: d.authenticated(responses{
			"200": answer("A ZIP archive: ID.pdf for each entry that is not erased, ledger.jsonl, and the sealed statement.pdf.", archive),
		}, wire.CodeExportTooLarge),
	}}
}
