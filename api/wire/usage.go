package wire

// Usage is what a client may still do this minute, and what it has been charged.
type Usage struct {
	Limits Limits `json:"limits"`
	Price  int64  `json:"price" doc:"The charge for one document."`
	Totals
	Days []Day `json:"days" nullable:"false" doc:"The period's days with any charge, newest first. They add up to the totals."`
}

// Limits are a client's counters in the current window.
type Limits struct {
	Standard Allowance `json:"standard"`
	Evidence Allowance `json:"evidence"`
}

// Allowance is the standing of one counter.
type Allowance struct {
	Limit     int `json:"limit" doc:"Units a minute."`
	Remaining int `json:"remaining"`
	Reset     int `json:"reset" doc:"Seconds until the counter restarts."`
}

// Totals add up completed documents.
type Totals struct {
	Documents int64 `json:"documents" doc:"Documents charged, cached ones included."`
	Cached    int64 `json:"cached"`
	Charged   int64 `json:"charged"`
}

// Day is the usage of one day in UTC.
type Day struct {
	Date string `json:"date" format:"date"`
	Totals
}
