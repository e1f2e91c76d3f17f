package evidence

// The limits of a request. Past one it is refused, with a fault that names the limit.
const (
	MaxRequestBytes   = 32 << 20
	MaxBatchDocuments = 100
	// MaxRows counts the entries of all of a document's lists and the rows of all its tables.
	MaxRows = 200_000
	// MaxCells counts the cells of all tables in a request. Only cells of a few bytes each can reach it.
	MaxCells = 4_000_000
	// MaxDepth is how deep objects and arrays may nest, the document itself being the first level.
	MaxDepth = 64
	// MaxFaults is how many faults are reported; reading stops there.
	MaxFaults = 100
)
