package wire

// PathExport is the route that gives a period's evidence, its ledger and the service's statement.
const PathExport = "/api/v1/export"

// ExportMediaType is the Content-Type of an export.
const ExportMediaType = "application/zip"
